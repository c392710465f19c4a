package llm

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"golang.org/x/net/http/httpguts"

	"pillion/internal/config"
	"pillion/internal/secrets"
)

const (
	// maxResponse is far above the longest reply, and stops an endless one.
	maxResponse = 256 << 20
	maxRefusal  = 64 << 10
	// usageWait is how long the usage may lag behind the reply's end.
	usageWait = 2 * time.Second
	// drainWait is how long the end of the body, which frees the connection for reuse, may lag behind the last event.
	drainWait = 100 * time.Millisecond
)

var errSilent = errors.New("the endpoint is silent")

// endpoint is the HTTP side of a client.
type endpoint struct {
	base      *url.URL
	header    http.Header
	sdk       openai.Client
	idleLimit time.Duration
	// reached is set once anything has answered, after which a failure to connect is worth a retry.
	reached atomic.Bool
}

func headerOf(model config.Model, provider Provider, key string, vault *secrets.Vault) (http.Header, error) {
	if !httpguts.ValidHeaderFieldValue(key) {
		return nil, errors.New(`the model's "apiKey" holds a line break or a control character; set it again`)
	}
	header := http.Header{"User-Agent": {"Pillion"}}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	if key != "" && provider.ID == Azure {
		header.Set("Api-Key", key)
	}
	for name, template := range model.Headers {
		value, err := vault.Expand(template)
		if err != nil {
			return nil, fmt.Errorf("the model's header %q: %w", name, err)
		}
		if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the model's header %q has a character that HTTP does not allow; take it out", name)
		}
		vault.Masker().AddNamed(name, value)
		header.Set(name, value)
	}
	return header, nil
}

func newEndpoint(base *url.URL, header http.Header, idleLimit time.Duration) *endpoint {
	e := &endpoint{base: base, header: header, idleLimit: idleLimit}
	// openai.NewClient would add the environment's OpenAI key and organisation, whatever the URL.
	e.sdk.Options = []option.RequestOption{
		option.WithBaseURL(base.String()),
		option.WithHTTPClient(&http.Client{CheckRedirect: checkRedirect}),
		option.WithMaxRetries(0),
		option.WithMiddleware(e.exchange),
	}
	for name := range header {
		e.sdk.Options = append(e.sdk.Options, option.WithHeader(name, header.Get(name)))
	}
	return e
}

func (e *endpoint) String() string { return e.base.Scheme + "://" + e.base.Host + e.base.Path }

// checkRedirect keeps the key and the conversation at the origin that the user named.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 5 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// exchange leaves out the SDK's description of this machine, and reads a refusal before the SDK
// can lose its message.
func (e *endpoint) exchange(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	for name := range request.Header {
		if strings.HasPrefix(name, "X-Stainless-") {
			delete(request.Header, name)
		}
	}
	request.URL.RawQuery = strings.Trim(e.base.RawQuery+"&"+request.URL.RawQuery, "&")
	response, err := next(request)
	if err != nil {
		return nil, connectionFault(err, e.reached.Load())
	}
	e.reached.Store(true)
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal)) // The status alone will do.
	return nil, refusal(response.StatusCode, response.Header, body)
}

// get reads a JSON document. A path that starts with a slash is taken from the host's root.
func (e *endpoint) get(ctx context.Context, path string, target any, options ...option.RequestOption) error {
	if strings.HasPrefix(path, "/") {
		options = append(options, option.WithBaseURL(e.base.ResolveReference(&url.URL{Path: "/"}).String()))
	}
	var response *http.Response
	if err := e.sdk.Get(ctx, path, nil, &response, options...); err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if err != nil {
		return connectionFault(err, true)
	}
	if unmarshalLoosely(body, target) != nil {
		return notAnAPI(body)
	}
	return nil
}

// stream posts a request and feeds the response to a decoder. Silence is the only time limit.
func (e *endpoint) stream(ctx context.Context, path string, body []byte, d *draft, decoder decoder) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watch := newWatchedReader(e.idleLimit, func() { cancel(errSilent) })
	defer watch.timer.Stop()

	var response *http.Response
	err := e.sdk.Post(ctx, path, body, &response, option.WithHeader("Accept", "text/event-stream, application/json"))
	if err == nil {
		defer response.Body.Close()
		watch.reader = io.LimitReader(response.Body, maxResponse)
		err = readResponse(watch, d, decoder)
	}
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		return &fault{kind: silent, message: "nothing came for " + e.idleLimit.String()}
	}
	return err
}

// readResponse goes by the first byte, since endpoints label streams as JSON and JSON as a stream.
func readResponse(watch *watchedReader, d *draft, decoder decoder) error {
	body := bufio.NewReader(watch)
	first, _, err := body.ReadRune()
	for err == nil && strings.ContainsRune(" \t\r\n\ufeff", first) {
		first, _, err = body.ReadRune()
	}
	if err != nil {
		return cutShort()
	}
	_ = body.UnreadRune() // It follows a ReadRune.
	if strings.ContainsRune(":deir", first) {
		return readEvents(body, watch, d, decoder)
	}
	whole, err := io.ReadAll(body)
	switch {
	case err != nil:
		return cutShort()
	case first != '{':
		return notAnAPI(whole)
	}
	return decoder.whole(whole)
}

func readEvents(body io.Reader, watch *watchedReader, d *draft, decoder decoder) error {
	// The blank line delivers a last event that lacks one.
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(body, strings.NewReader("\n\n")))})
	for !d.closed && events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if string(data) == "[DONE]" {
			d.closed = true
		} else if events.Event().Type == "error" {
			return refusal(0, nil, data)
		} else if bytes.HasPrefix(data, []byte("{")) {
			if err := decoder.event(data); err != nil {
				return err
			}
		}
		if d.finish != "" {
			watch.shorten(usageWait)
		}
	}
	if !d.closed && d.finish == "" {
		return cutShort()
	}
	watch.timer.Reset(drainWait)
	_, _ = io.Copy(io.Discard, watch.reader) // The reply is whole either way.
	return nil
}

// watchedReader runs a timer while it waits for bytes.
type watchedReader struct {
	reader io.Reader
	timer  *time.Timer
	limit  time.Duration
}

// newWatchedReader starts the timer at once, so that it covers the wait for the headers.
func newWatchedReader(limit time.Duration, expired func()) *watchedReader {
	return &watchedReader{limit: limit, timer: time.AfterFunc(limit, expired)}
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.timer.Reset(w.limit)
	defer w.timer.Stop()
	return w.reader.Read(p)
}

func (w *watchedReader) shorten(limit time.Duration) { w.limit = min(w.limit, limit) }
