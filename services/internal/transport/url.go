package transport

import (
	"errors"
	"net/url"
	"strings"
)

// BaseURL reads an address as people type it: https if it has no scheme, with or without a final
// slash. Its errors do not quote the address, which may hold a password.
func BaseURL(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Hostname() == "":
		return nil, errors.New("the address is neither a host name nor a URL such as https://api.example.com")
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return nil, errors.New("the address must begin with https:// or http://, or with the host name")
	case parsed.User != nil:
		return nil, errors.New("the address must not hold a user name or password")
	}
	return &url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: strings.TrimRight(parsed.Path, "/")}, nil
}

// Path joins segments into an escaped URL path in which none can act as more than one segment.
func Path(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		escaped := url.PathEscape(segment)
		if segment == "." || segment == ".." {
			escaped = strings.ReplaceAll(segment, ".", "%2E")
		}
		path.WriteString("/" + escaped)
	}
	return path.String()
}
