package transport_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

func TestBaseURL(t *testing.T) {
	for typed, want := range map[string]string{
		"api.example.com":           "https://api.example.com",
		" http://127.0.0.1:80/ \n":  "http://127.0.0.1:80",
		"example.com:8443/base/?x":  "https://example.com:8443/base",
		"HTTPS://example.com":       "https://example.com",
		"ftp://example.com":         "",
		"https://":                  "",
		"https://me:hunter2@a.test": "",
	} {
		parsed, err := transport.BaseURL(typed)
		if (err != nil) != (want == "") || (err == nil && parsed.String() != want) || (err != nil && strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q: got %v, %v", typed, parsed, err)
		}
	}
}

func TestSecretsAreMaskedInEverySpelling(t *testing.T) {
	transport.Conceal("p&ss \"word\"\n")
	for _, quoted := range []string{`p&ss "word"`, `p%26ss+%22word%22`, `p&ss \"word\"`, `p\u0026ss \"word\"`, `p&amp;ss &#34;word&#34;`, `p&amp;ss &quot;word&quot;`, `p&amp;ss "word"`} {
		if got := transport.Redact("bad: " + quoted); got != "bad: [redacted]" {
			t.Errorf("got %s", got)
		}
	}
	if got := transport.Excerpt(strings.Repeat("x", 595) + `p&ss "word"`); strings.Contains(got, "p&ss") {
		t.Errorf("cutting the text revealed part of the secret: %s", got[590:])
	}
}

func FuzzExcerpt(f *testing.F) {
	for _, seed := range []string{"", "a\x1b[2J\r\nb", strings.Repeat("é", 400), "\xff\xfe"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := transport.Excerpt(text); len(got) > 610 || !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Errorf("unfit for a message: %q", got)
		}
	})
}
