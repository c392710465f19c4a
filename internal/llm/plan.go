package llm

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"pillion/internal/chat"
)

const shorterCalls = "Your last reply reached the output limit inside a tool call, so none of its calls ran. " +
	"Make smaller calls: write a long file in several steps."

// plan is what will be sent. When an endpoint refuses a part that the task can do without, the plan
// gives that part up, so that one bad step does not fail every later request.
type plan struct {
	request chat.Request
	options fields
	// withheld holds the options, images and states that were given up.
	withheld [][]byte
}

// refusals are the parts without which a request went through. They are not offered again.
type refusals struct {
	mu   sync.Mutex // guards sums
	sums map[[sha256.Size]byte]bool
}

func (r *refusals) remember(parts [][]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, part := range parts {
		if r.sums == nil {
			r.sums = map[[sha256.Size]byte]bool{}
		}
		r.sums[sha256.Sum256(part)] = true
	}
}

func (r *refusals) has(part []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.sums) > 0 && r.sums[sha256.Sum256(part)]
}

func (c *Client) newPlan(request chat.Request) *plan {
	request.Messages = mend(request.Messages)
	p := &plan{request: request, options: c.options(request.CacheKey)}
	maps.DeleteFunc(p.options, func(name string, _ any) bool { return c.refused.has([]byte(name)) })
	blind := c.model.Images != nil && !*c.model.Images
	p.dropImages(func(data []byte) bool { return blind || c.refused.has(data) })
	p.dropStates(func(opaque []byte) bool { return originOf(opaque) != c.origin || c.refused.has(opaque) })
	return p
}

// concede gives up what a refusal blames, and names it. It returns nothing if there is no such part.
func (p *plan) concede(f *fault) string {
	// llama.cpp and Ollama answer 500 to an image that the model cannot take.
	if f.kind != rejected && f.kind != unavailable && f.kind != badURL && f.kind != badModel {
		return ""
	}
	blamed := f.param + " " + f.message
	if mentions(blamed, "image", "vision", "multimodal", "multi-modal") && p.dropImages(p.withhold) {
		return "images"
	}
	if f.kind != rejected {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(p.options)) {
		if blames(f, name) {
			delete(p.options, name)
			p.withhold([]byte(name))
			return `"` + name + `"`
		}
	}
	if mentions(blamed, "reasoning", "encrypted", "signature", "thinking", "extra_content", "rs_") && p.dropStates(p.withhold) {
		return "the model's earlier reasoning"
	}
	return ""
}

// blames wants more than the bare word, since "reasoning" and "include" turn up in other refusals.
func blames(f *fault, option string) bool {
	if field, _, _ := strings.Cut(f.param, "."); field != "" {
		return field == option || strings.HasPrefix(field, option+"[")
	}
	return strings.Contains(option, "_") && mentions(f.message, option) ||
		mentions(f.message, `"`+option+`"`, ": '"+option+"'", option+".summary", option+".encrypted_content")
}

func (p *plan) withhold(part []byte) bool {
	p.withheld = append(p.withheld, part)
	return true
}

// dropImages puts a note in the place of each unwanted image, and reports whether there was one.
func (p *plan) dropImages(unwanted func(data []byte) bool) (dropped bool) {
	for i := range p.request.Messages {
		message := &p.request.Messages[i]
		message.Images = slices.DeleteFunc(message.Images, func(image chat.Image) bool {
			if !unwanted(image.Data) {
				return false
			}
			message.Text, dropped = paragraphs(message.Text, imageRefused), true
			return true
		})
	}
	return dropped
}

// dropStates removes unwanted opaque state, and reports whether there was any.
func (p *plan) dropStates(unwanted func(opaque []byte) bool) (dropped bool) {
	drop := func(opaque *json.RawMessage) {
		if len(*opaque) > 0 && unwanted(*opaque) {
			*opaque, dropped = nil, true
		}
	}
	for i := range p.request.Messages {
		message := &p.request.Messages[i]
		drop(&message.Opaque)
		for j := range message.Calls {
			drop(&message.Calls[j].Opaque)
		}
	}
	return dropped
}

// askForShorterCalls makes a retry differ from the request that ran into the output limit.
func (p *plan) askForShorterCalls() {
	if messages := p.request.Messages; !strings.HasSuffix(messages[len(messages)-1].Text, shorterCalls) {
		p.request.Messages = appendUser(messages, shorterCalls, nil)
	}
}
