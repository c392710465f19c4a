// Package webpage reads one web page as Markdown. It follows no redirect by itself and sends no credentials.
package webpage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/net/idna"

	"pillion/internal/text"
)

const (
	timeout = 30 * time.Second
	maxSize = 5 << 20
)

// Page is the answer to one request.
type Page struct {
	// Redirect, if set, is all that the answer holds.
	Redirect *url.URL
	Status   int
	Text     string
}

// Parse checks a URL, and spells its host in the one way that shows what will be contacted.
func Parse(address string) (*url.URL, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "":
		return nil, fmt.Errorf("%q is not an http or https URL", address)
	case parsed.User != nil:
		return nil, errors.New("a URL with a user name or password is not fetched")
	}
	host, port := strings.ToLower(parsed.Hostname()), parsed.Port()
	if strings.ContainsFunc(host, func(r rune) bool { return r > '~' }) {
		if host, err = idna.Lookup.ToASCII(host); err != nil {
			return nil, fmt.Errorf("%q is not a host name: %w", parsed.Hostname(), err)
		}
	}
	parsed.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	parsed.Fragment, parsed.RawQuery = "", strings.ReplaceAll(parsed.RawQuery, " ", "%20")
	return parsed, nil
}

// Get makes one request.
func Get(ctx context.Context, address *url.URL) (Page, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no whole answer within %v", timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return Page{}, err
	}
	request.Close = true
	request.Header.Set("User-Agent", "Pillion")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return Page{}, err
	}
	defer response.Body.Close()
	page := Page{Status: response.StatusCode}
	if next, err := response.Location(); err == nil && page.Status/100 == 3 {
		if next.Host == "" {
			return page, fmt.Errorf("it redirects to %q, which is not an http or https URL", next)
		}
		page.Redirect, err = Parse(next.String())
		return page, err
	}
	page.Text, err = readBody(ctx, response)
	return page, err
}

func readBody(ctx context.Context, response *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxSize+1))
	if err != nil {
		return "", err
	}
	if len(body) > maxSize {
		return "", fmt.Errorf("the page is over %d MiB", maxSize>>20)
	}
	contentType := response.Header.Get("Content-Type")
	if contentType == "" {
		contentType, _, _ = strings.Cut(http.DetectContentType(body), ";")
	}
	kind, _, _ := mime.ParseMediaType(contentType)
	content := decode(body, contentType)
	switch {
	case text.IsBinary([]byte(content)) || kind == "application/pdf":
		return "", fmt.Errorf("it is not text but %s (%d bytes)", kind, len(body))
	case kind == "text/html" || kind == "application/xhtml+xml":
		return toMarkdown(ctx, content, response.Request.URL)
	}
	return content, nil
}

// decode follows the HTML standard, but for a page that declares nothing and is UTF-8 beyond its first 1,024 bytes.
func decode(body []byte, contentType string) string {
	encoding, _, certain := charset.DetermineEncoding(body, contentType)
	if certain || !utf8.Valid(body) {
		body, _ = encoding.NewDecoder().Bytes(body) // A decoder replaces what it cannot read.
	}
	return strings.TrimPrefix(string(body), "\uFEFF")
}
