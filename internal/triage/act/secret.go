package act

import (
	"net/url"
	"os"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// secret is the name of the environment variable that holds one.
type secret struct{ yamlfile.At[string] }

func (s secret) value() string { return strings.TrimSpace(os.Getenv(s.Value)) }

// validate does not repeat what was written, which may be the secret itself.
func (s secret) validate() error {
	if s.Set() && (s.Value == "" || strings.Trim(s.Value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" || len(s.Value) >= 32 && !strings.Contains(s.Value, "_")) {
		return s.line().Errorf("this key takes the name of an environment variable, not the secret itself; write a name in capitals, such as SLACK_WEBHOOK_URL")
	}
	return nil
}

func (s secret) present() error {
	if s.Set() && s.value() == "" {
		return s.line().Errorf("the environment variable %s is not set; set it to the secret", s.Value)
	}
	return nil
}

// line has no column, so that the error is printed without the line's text.
func (s secret) line() diag.Place { return diag.Place{File: s.Place.File, Line: s.Place.Line} }

// redact removes secrets from what a destination said, since servers echo keys and paths in their errors.
func redact(reply string, secrets []secret) string {
	for _, s := range secrets {
		forms := []string{s.value(), url.QueryEscape(s.value())}
		if u, err := url.Parse(s.value()); err == nil && u.Host != "" {
			password, _ := u.User.Password()
			forms = append(forms, u.RequestURI(), u.Path, u.RawQuery, password, u.Path[strings.LastIndexByte(u.Path, '/')+1:])
		}
		for _, form := range forms {
			if len(form) > 3 {
				reply = strings.ReplaceAll(reply, form, mask.Masked)
			}
		}
	}
	return oneLine(strings.ToValidUTF8(mask.Text(reply), "\ufffd"))
}

// checkURL is for addresses written in the file. None has a default: nothing is sent where the user did not point.
func checkURL(at diag.Place, key, value, example string) error {
	if u, err := url.Parse(value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return at.Errorf("`%s` must be an http or https address without a password, such as %s", key, example)
	}
	return nil
}

func require(at diag.Place, key string, s secret) error {
	if !s.Set() {
		return at.Errorf("`%s` is missing; set it to the name of the environment variable that holds the secret", key)
	}
	return nil
}
