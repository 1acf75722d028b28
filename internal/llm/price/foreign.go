package price

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/text"
)

// readLiteLLM reads model_prices_and_context_window.json, which is in dollars a token.
// An entry with no price for text, such as an image model's, is left out.
func readLiteLLM(file gjson.Result) *list {
	names := []string{
		"input_cost_per_token", "output_cost_per_token", "cache_read_input_token_cost",
		"cache_creation_input_token_cost", "cache_creation_input_token_cost_above_1hr",
	}
	l := &list{models: map[string]model{}}
	for name, entry := range file.ForEach {
		var w writtenModel
		for key, value := range entry.ForEach {
			rate, above := splitTier(key.Str)
			if i := slices.Index(names, rate); i >= 0 && value.Type == gjson.Number {
				*w.from(above).fields()[i] = new(value.Num * 1e6)
			}
		}
		if m, fault := w.model(); fault == "" && name.Str != "sample_spec" {
			l.models[text.Fold(name.Str)] = m
		}
	}
	return l
}

// splitTier takes apart a key such as input_cost_per_token_above_200k_tokens.
func splitTier(key string) (rate string, above int64) {
	rest, tiered := strings.CutSuffix(key, "k_tokens")
	if i := strings.LastIndex(rest, "_above_"); tiered && i >= 0 {
		if thousands, err := strconv.ParseInt(rest[i+len("_above_"):], 10, 32); err == nil {
			return rest[:i], thousands * 1000
		}
	}
	return key, 0
}

// readGenAI reads the providers of a genai-prices file, with the prices in force on a day.
// Every model is known as PROVIDER/NAME. Its bare name has its maker's price, or
// the one on which all the providers that sell it agree.
func readGenAI(providers gjson.Result, day string) *list {
	l := &list{models: map[string]model{}}
	makers := map[string]model{}
	for _, provider := range providers.Array() {
		id := text.Fold(provider.Get("id").Str)
		for _, entry := range provider.Get("models").Array() {
			m := genAIModel(entry.Get("prices"), day)
			if m == nil {
				continue
			}
			own := text.Fold(entry.Get("id").Str)
			for _, name := range append(literals(entry.Get("match")), own) {
				if name != own && l.models[id+"/"+name] != nil {
					continue
				}
				l.models[id+"/"+name] = m
				if makes(id, name) {
					makers[name] = m
				} else if other, sold := l.models[name]; sold && !slices.Equal(other, m) {
					l.models[name] = nil
				} else {
					l.models[name] = m
				}
			}
		}
	}
	// A reseller's price for a snapshot must not stand in for the maker's, which lists only the family.
	for name := range l.models {
		if !strings.Contains(name, "/") && !affix().provider.MatchString(name) &&
			slices.ContainsFunc(spellings(name), func(family string) bool { return makers[family] != nil }) {
			delete(l.models, name)
		}
	}
	maps.Copy(l.models, makers)
	return l
}

func makes(provider, name string) bool {
	switch provider {
	case "google":
		return strings.HasPrefix(name, "gem")
	case "openai", "anthropic", "mistral", "deepseek", "x-ai", "cohere", "moonshotai", "minimax", "perplexity":
		return true
	}
	return false
}

// literals gives the names in a match clause. Prefixes and fragments count as whole
// names, since they would otherwise lend a price to any lookalike.
func literals(clause gjson.Result) (names []string) {
	for key, value := range clause.ForEach {
		switch key.Str {
		case "or":
			for _, c := range value.Array() {
				names = append(names, literals(c)...)
			}
		case "equals", "starts_with", "contains":
			names = append(names, text.Fold(value.Str))
		}
	}
	return names
}

func genAIModel(prices gjson.Result, day string) model {
	if prices.IsArray() {
		// Of the prices that depend on the hour, the unconditional one stands.
		for _, dated := range prices.Array() {
			when := dated.Get("constraint")
			if !when.Get("start_time").Exists() && when.Get("start_date").Str <= day {
				prices = dated.Get("prices")
			}
		}
	}
	var w writtenModel
	for i, name := range []string{"input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok"} {
		rate := prices.Get(name)
		if rate.IsObject() {
			for _, t := range rate.Get("tiers").Array() {
				*w.from(t.Get("start").Int()).fields()[i] = new(t.Get("price").Num)
			}
			rate = rate.Get("base")
		}
		if rate.Type == gjson.Number {
			*w.Rates.fields()[i] = new(rate.Num)
		}
	}
	m, _ := w.model()
	return m
}
