package price

import (
	"regexp"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/text"
)

type affixes struct{ provider, snapshot *regexp.Regexp }

var affix = sync.OnceValue(func() affixes {
	return affixes{
		provider: regexp.MustCompile(`^((openai|anthropic|google|google[-_]gla|google[-_]vertex|google[-_]genai|gemini|vertex_ai|` +
			`azure|azure_ai|bedrock|converse|openrouter|litellm|litellm_proxy|responses|models)[/:]|((us|eu|apac|jp|au|global)\.)?anthropic\.)`),
		snapshot: regexp.MustCompile(`([-@]20\d\d-?[01]\d-?[0-3]\d|-latest|-00\d|-v\d:\d|\[1m\])$`),
	}
})

// spellings lists the names under which a recorded model may be priced, the most exact first.
// Only known providers and snapshot marks are dropped: gpt-4o-audio is not gpt-4o.
func spellings(name string) []string {
	var names []string
	for name = text.Fold(name); ; {
		for short := name; ; {
			names = append(names, short)
			if strings.HasPrefix(short, "claude-") && strings.Contains(short, ".") {
				names = append(names, strings.ReplaceAll(short, ".", "-")) // routers write claude-sonnet-4.5
			}
			mark := affix().snapshot.FindString(short)
			if mark == "" || len(names) > maxSpellings {
				break
			}
			short = strings.TrimSuffix(short, mark)
		}
		provider := affix().provider.FindString(name)
		if provider == "" || len(names) > maxSpellings {
			return names
		}
		name = name[len(provider):]
	}
}

// maxSpellings bounds the work on a name that is nothing but affixes.
const maxSpellings = 32
