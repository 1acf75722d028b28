package llmtest

import (
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Vector is the server's embedding of a text: its words, counted in 64 buckets.
func Vector(text string) []float32 {
	vector := make([]float32, 64)
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		vector[crc32.ChecksumIEEE([]byte(word))%64]++
	}
	return vector
}

var embeddings = dialect{readEmbeddings, writeEmbeddings}

func readEmbeddings(header http.Header, raw []byte) (Request, string) {
	body := gjson.ParseBytes(raw)
	r := Request{Provider: "openai", Key: strings.TrimPrefix(header.Get("Authorization"), "Bearer "), Model: body.Get("model").Str, Input: stringsIn(body.Get("input"))}
	if r.Text = strings.Join(r.Input, "\n"); r.Model == "" || r.Input == nil || slices.Contains(r.Input, "") {
		return r, "model and input are required, and no input may be empty"
	}
	return r, ""
}

// writeEmbeddings lists the vectors backwards, so that a client must go by their index.
func writeEmbeddings(r Request, reply Reply) object {
	if reply.Status != 0 {
		return writeOpenAI(r, reply)
	}
	var data []object
	for i, text := range slices.Backward(r.Input) {
		data = append(data, object{"object": "embedding", "index": i, "embedding": Vector(text)})
	}
	if reply.CutOff {
		data = data[1:]
	}
	return object{"object": "list", "model": r.Model, "data": data, "usage": object{"prompt_tokens": 10 * len(r.Input), "total_tokens": 10 * len(r.Input)}}
}
