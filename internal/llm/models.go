package llm

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	listLimit   = 20 * time.Second
	windowLimit = 5 * time.Second
)

// listedModel has the names under which endpoints state a model's window.
type listedModel struct {
	ID, Name         string
	OwnedBy          string `json:"owned_by"`
	LoadedLength     int    `json:"loaded_context_length"`
	ContextLength    int    `json:"context_length"`
	ContextWindow    int    `json:"context_window"`
	MaxModelLen      int    `json:"max_model_len"`
	MaxInputTokens   int    `json:"max_input_tokens"`
	MaxContextLength int    `json:"max_context_length"`
	InputTokenLimit  int    `json:"inputTokenLimit"`
}

type modelList struct{ Data, Models []listedModel }

// find matches a name as Gemini and Ollama do, which list it with a prefix or a default tag.
func (l modelList) find(name string) listedModel {
	for _, model := range slices.Concat(l.Data, l.Models) {
		if id := cmp.Or(model.ID, model.Name); id == name || id == "models/"+name || id == name+":latest" {
			return model
		}
	}
	return listedModel{}
}

// Models returns the names of the endpoint's models, sorted.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	limited, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	list, err := c.list(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = &fault{kind: unreachable, message: "no list of models came within " + listLimit.String()}
	}
	if err != nil {
		return nil, c.explain(err, 1)
	}
	var names []string
	for _, model := range list.Data {
		if c.provider.ID == gemini {
			model.ID = strings.TrimPrefix(model.ID, "models/")
		}
		if model.ID != "" {
			names = append(names, model.ID)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (c *Client) list(ctx context.Context) (list modelList, err error) {
	path, header := "models", c.endpoint.header.Clone()
	if c.provider.ID == anthropic { // Its list belongs to its own API, not to the compatible one.
		path += "?limit=1000"
		header.Set("X-Api-Key", c.key())
		header.Set("Anthropic-Version", "2023-06-01")
	}
	err = c.endpoint.get(ctx, path, header, &list)
	return list, err
}

func (c *Client) key() string {
	return strings.TrimPrefix(c.endpoint.header.Get("Authorization"), "Bearer ")
}

// Window returns the context window in tokens: the configured one, else what the endpoint said when
// asked or in refusing a request, else 0. It asks once, but Ollama and LM Studio until the model is loaded.
func (c *Client) Window(ctx context.Context) int {
	if window := c.knownWindow(); window > 0 || c.windowAsked.Load() {
		return window
	}
	limited, cancel := context.WithTimeout(ctx, windowLimit)
	defer cancel()
	c.window.CompareAndSwap(0, int64(max(0, c.askWindow(limited))))
	c.windowAsked.Store(ctx.Err() == nil && c.provider.ID != ollama && c.provider.ID != lmStudio)
	return c.knownWindow()
}

func (c *Client) knownWindow() int { return cmp.Or(c.model.ContextWindow, int(c.window.Load())) }

func (c *Client) learnWindow(f *fault) {
	if f.kind != overflow {
		return
	}
	if window := f.statedWindow(); window > 0 {
		c.window.Store(int64(window))
	}
}

// askWindow asks a local server for the size that it runs with, which is often far below the model's own.
// Any failure leaves the window unknown.
func (c *Client) askWindow(ctx context.Context) int {
	var list modelList
	switch c.provider.ID {
	case ollama:
		_ = c.endpoint.get(ctx, "/api/ps", c.endpoint.header, &list)
		return list.find(c.model.Name).ContextLength
	case lmStudio:
		_ = c.endpoint.get(ctx, "/api/v0/models", c.endpoint.header, &list)
		return list.find(c.model.Name).LoadedLength
	case gemini:
		return c.geminiWindow(ctx)
	}
	list, _ = c.list(ctx)
	m := list.find(c.model.Name)
	window := cmp.Or(m.ContextLength, m.ContextWindow, m.MaxModelLen, m.MaxInputTokens, m.MaxContextLength)
	if window == 0 && len(list.Data) > 0 && list.Data[0].OwnedBy == "llamacpp" {
		return c.llamaWindow(ctx)
	}
	return window
}

func (c *Client) geminiWindow(ctx context.Context) int {
	var model listedModel
	// Gemini's own API takes a bearer token for OAuth, and refuses a key there.
	header := c.endpoint.header.Clone()
	header.Del("Authorization")
	header.Set("X-Goog-Api-Key", c.key())
	_ = c.endpoint.get(ctx, "/v1beta/models/"+url.PathEscape(strings.TrimPrefix(c.model.Name, "models/")), header, &model)
	return model.InputTokenLimit
}

func (c *Client) llamaWindow(ctx context.Context) int {
	var properties struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	_ = c.endpoint.get(ctx, "/props?model="+url.QueryEscape(c.model.Name), c.endpoint.header, &properties)
	return properties.Settings.Window
}
