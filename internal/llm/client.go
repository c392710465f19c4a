// Package llm talks to OpenAI-compatible endpoints, through Chat Completions or Responses. It takes
// any history and sends one that endpoints accept, and it evens out how their streams and errors differ.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"pillion/internal/chat"
	"pillion/internal/config"
	"pillion/internal/secrets"
	"pillion/internal/verbatim"
)

const (
	defaultIdleLimit  = 10 * time.Minute
	defaultMaxRetries = 5
)

// Client is one model at one endpoint. It is safe for concurrent use.
type Client struct {
	model      config.Model
	provider   Provider
	endpoint   *endpoint
	dialect    dialect
	masker     *secrets.Masker
	maxRetries int
	// origin marks the opaque state that this model can take back.
	origin string
	sleep  func(context.Context, time.Duration) error

	pool *Pool
	// window is the endpoint's own word, from its list of models or from a refusal.
	window      atomic.Int64
	windowAsked atomic.Bool
}

// dialect is one of the two APIs.
type dialect interface {
	path() string
	// options are fields that help, but that a request can do without.
	options() fields
	// conversation returns the fields that hold a request whose history is mended.
	conversation(chat.Request) fields
	newDecoder(*draft) decoder
}

// decoder builds one reply from a response.
type decoder interface {
	event(data []byte) error
	// whole takes the body of an endpoint that did not stream.
	whole(body []byte) error
}

// fields are the top-level fields of a request.
type fields map[string]any

// Client prepares a client, without using the network.
func (p *Pool) Client(model config.Model, vault *secrets.Vault) (*Client, error) {
	baseURL, err := vault.Expand(model.BaseURL)
	if err != nil {
		return nil, fmt.Errorf(`the model's "baseUrl": %w`, err)
	}
	provider, base, err := locate(model.Provider, baseURL)
	if err != nil {
		return nil, err
	}
	key, err := keyOf(model, provider, vault)
	if err != nil {
		return nil, err
	}
	header, err := headerOf(model, provider, key, vault)
	if err != nil {
		return nil, err
	}
	model.Name, model.API = strings.TrimSpace(model.Name), cmp.Or(model.API, provider.api, config.ChatAPI)
	c := &Client{
		pool: p, model: model, provider: provider, masker: vault.Masker(), maxRetries: defaultMaxRetries, sleep: sleep,
		endpoint: &endpoint{http: p.http, base: base, header: header, idleLimit: idleLimitOf(model)},
		origin:   strings.Join([]string{model.API, base.Hostname(), model.Name}, " "),
		dialect:  completions{provider: provider.ID},
	}
	if model.API == config.ResponsesAPI {
		c.dialect = responses{}
	}
	if model.MaxRetries != nil {
		c.maxRetries = *model.MaxRetries
	}
	return c, nil
}

// Provider returns the preset in use, or the zero value.
func (c *Client) Provider() Provider { return c.provider }

// String names the model and its endpoint, without any secret.
func (c *Client) String() string { return c.masker.Mask(c.model.Name + " at " + c.endpoint.String()) }

func keyOf(model config.Model, provider Provider, vault *secrets.Vault) (string, error) {
	key, err := vault.Expand(model.APIKey)
	if err != nil {
		return "", fmt.Errorf(`the model's "apiKey": %w`, err)
	}
	if variable := KeyVariable(model); model.APIKey == "" && variable != "" {
		if key = os.Getenv(variable); key == "" {
			return "", fmt.Errorf(`%s needs a key: run "pillion setup", set %s, or give the model an "apiKey"`, provider.Name, variable)
		}
	}
	key = strings.TrimPrefix(strings.TrimSpace(key), "Bearer ")
	vault.Masker().AddNamed("apiKey", key)
	return key, nil
}

func idleLimitOf(model config.Model) time.Duration {
	const never = 1e9 * time.Second
	switch {
	case model.IdleTimeout == nil:
		return defaultIdleLimit
	case *model.IdleTimeout == 0 || *model.IdleTimeout > never.Seconds():
		return never
	}
	return time.Duration(*model.IdleTimeout * float64(time.Second))
}

// options returns the fields that Pillion adds of its own accord.
func (c *Client) options(cacheKey string) fields {
	options := c.dialect.options()
	id := c.provider.ID
	if cacheKey != "" && (id == openAI || id == Azure || id == openRouter) {
		options["prompt_cache_key"] = cacheKey[:min(len(cacheKey), 64)]
	}
	if id == openRouter && strings.Contains(c.model.Name, "anthropic/") {
		options["cache_control"] = json.RawMessage(`{"type":"ephemeral"}`)
	}
	if id == llamaCpp { // It would be silent while it reads a long prompt.
		options["return_progress"] = true
	}
	for name := range c.model.Body {
		delete(options, name)
	}
	return options
}

// encode writes a request. Equal parts give equal bytes, which providers' prompt caches rely on.
func (c *Client) encode(p *plan) ([]byte, error) {
	request := p.request
	request.Messages = withIssuedIDs(withoutImages(request.Messages, p.hides))
	body := c.dialect.conversation(request)
	body["model"], body["stream"] = c.model.Name, true
	for name, value := range p.options {
		body[name] = value
	}
	for name, value := range c.model.Body {
		if body[name] = value; string(value) == "null" {
			delete(body, name)
		}
	}
	return verbatim.Marshal(body)
}

// attempt sends a request once. What arrived is in the draft even if there is an error.
func (c *Client) attempt(ctx context.Context, p *plan, listener chat.Listener) (*draft, error) {
	d := &draft{listener: listener, functions: p.request.Functions}
	body, err := c.encode(p)
	if err != nil {
		return d, fmt.Errorf("cannot encode the request: %w", err)
	}
	if err := c.endpoint.stream(ctx, c.dialect.path(), body, d, c.dialect.newDecoder(d)); err != nil {
		return d, err
	}
	return d, d.verify(c.knownWindow())
}

// cost prefers what the endpoint reports.
func (c *Client) cost(usage chat.Usage) float64 {
	prices := c.model.Prices
	cached := *cmp.Or(prices.Cached, &prices.Input)
	configured := float64(usage.Input-usage.Cached)*prices.Input + float64(usage.Cached)*cached + float64(usage.Output)*prices.Output
	return cmp.Or(usage.Cost, configured/1e6)
}
