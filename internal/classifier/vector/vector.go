// Package vector holds embedding vectors at one byte a dimension. Their arithmetic
// is on integers or exactly rounded, so every machine gets the same results.
package vector

import "math"

// Vector is a direction. Its length means nothing.
type Vector []int8

// Quantize scales the values so that the largest is ±127, and rounds them.
func Quantize(values []float32) Vector {
	largest := 0.0
	for _, x := range values {
		largest = max(largest, math.Abs(float64(x)))
	}
	v := make(Vector, len(values))
	if largest == 0 {
		return v
	}
	for i, x := range values {
		v[i] = int8(math.Round(float64(x) / largest * math.MaxInt8))
	}
	return v
}

// FromBytes is the inverse of Append.
func FromBytes(b []byte) Vector {
	v := make(Vector, len(b))
	for i, x := range b {
		v[i] = int8(x)
	}
	return v
}

// Append appends the vector's bytes to b.
func (v Vector) Append(b []byte) []byte {
	for _, x := range v {
		b = append(b, byte(x))
	}
	return b
}

// Norm is the vector's length, or 1 if it is all zeros, so that one can divide by it.
func (v Vector) Norm() float64 { return math.Sqrt(float64(max(1, Dot(v, v)))) }

// Dot is the dot product. b must be at least as long as a.
func Dot[T int8 | int16](a Vector, b []T) (sum int64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += int64(x) * int64(b[i])
	}
	return sum
}

// Cosine is 1 for the same direction, and about 0 for unrelated ones. It is 0 if the lengths differ.
func Cosine(a, b Vector) float64 {
	if len(a) != len(b) {
		return 0
	}
	return float64(Dot(a, b)) / math.Sqrt(max(1, float64(Dot(a, a))*float64(Dot(b, b))))
}
