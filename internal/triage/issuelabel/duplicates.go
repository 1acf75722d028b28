package issuelabel

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/words"
	"github.com/evalgate/evalgate/internal/githubapi"
)

const (
	maxListed     = 500 // issues and pull requests, which GitHub lists together
	maxDuplicates = 3
	minSimilarity = 0.5
)

// likelyDuplicates compares an issue with the recent ones before it, open or closed, and returns the closest first.
func likelyDuplicates(ctx context.Context, api githubapi.Client, current issue) ([]int, error) {
	var earlier []issue
	listed := 0
	for other, err := range githubapi.Entries[issue](ctx, api, "/issues?state=all&sort=created&direction=desc", "") {
		if err != nil {
			return nil, err
		}
		if other.PullRequest == nil && other.Number < current.Number {
			earlier = append(earlier, other)
		}
		if listed++; listed == maxListed {
			break
		}
	}
	scores := similarities(current, earlier)
	maps.DeleteFunc(scores, func(_ int, score float64) bool { return score < minSimilarity })
	numbers := slices.SortedFunc(maps.Keys(scores), func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return numbers[:min(len(numbers), maxDuplicates)], nil
}

// similarities scores each of others, by number, from 0 to 1: the mean of the titles' TF-IDF cosine and the whole texts'.
// Issues of one repository share a template and a vocabulary, so a word counts for less the more of them have it.
func similarities(current issue, others []issue) map[int]float64 {
	var titles, texts []string
	for _, i := range append([]issue{current}, others...) {
		titles, texts = append(titles, i.Title), append(texts, i.Title+"\n"+i.Body)
	}
	byTitle, byText := cosinesWithFirst(titles), cosinesWithFirst(texts)
	scores := map[int]float64{}
	for i, other := range others {
		scores[other.Number] = (byTitle[i+1] + byText[i+1]) / 2
	}
	return scores
}

func cosinesWithFirst(texts []string) []float64 {
	stems := make([]map[string]bool, len(texts))
	frequency := map[string]int{}
	for i, text := range texts {
		stems[i] = map[string]bool{}
		for scanner := words.Scan(text); scanner.Next(); {
			if stem := string(words.Stem(scanner.Word())); !stems[i][stem] {
				stems[i][stem] = true
				frequency[stem]++
			}
		}
	}
	// The prior keeps a word that two issues share from looking common in a young repository.
	const prior = 20
	sum := func(a, b map[string]bool) (total float64) {
		for stem := range a {
			if b[stem] {
				idf := math.Log(float64(len(texts)+prior) / float64(frequency[stem]))
				total += idf * idf
			}
		}
		return total
	}
	cosines, first := make([]float64, len(texts)), sum(stems[0], stems[0])
	for i := range texts {
		if shared := sum(stems[0], stems[i]); shared > 0 {
			cosines[i] = shared / math.Sqrt(first*sum(stems[i], stems[i]))
		}
	}
	return cosines
}
