package llm

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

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

func (c *Client) newPlan(request chat.Request) *plan {
	request.Messages = mend(request.Messages)
	p := &plan{request: request, options: c.options(request.CacheKey)}
	maps.DeleteFunc(p.options, func(name string, _ any) bool { return c.wasRefused([]byte(name)) })
	blind := c.model.Images != nil && !*c.model.Images
	p.dropImages(func(data []byte) bool { return blind || c.wasRefused(data) })
	p.dropStates(func(opaque []byte) bool { return originOf(opaque) != c.origin || c.wasRefused(opaque) })
	return p
}

// concede gives up what a refusal blames, and names it. It returns nothing if there is no such part.
func (p *plan) concede(f *fault) string {
	// llama.cpp and Ollama answer 500 to an image that the model cannot take.
	if f.kind != rejected && f.kind != unavailable && f.kind != badURL && f.kind != badModel {
		return ""
	}
	blamed := f.param + " " + f.message
	if capture(`(?i)(image|\bvision|multi-?modal)`, blamed) != "" {
		if what := p.concedeImages(blamed); what != "" {
			return what
		}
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
	if mentions(blamed, "reasoning", "encrypted", "signature", "thinking", "extra_content", "rs_", "call_id", "use.id", "].id") && p.dropStates(p.withhold) {
		return "the model's earlier reasoning"
	}
	return ""
}

// concedeImages gives up as few as may do, since the refusal does not say which one is at fault.
func (p *plan) concedeImages(blamed string) string {
	var largest []byte
	var newest []chat.Image
	for _, message := range p.request.Messages {
		for _, image := range message.Images {
			if newest = message.Images; len(image.Data) > len(largest) {
				largest = image.Data
			}
		}
	}
	isOld := func(data []byte) bool {
		return !slices.ContainsFunc(newest, func(image chat.Image) bool { return bytes.Equal(image.Data, data) })
	}
	switch {
	case mentions(blamed, "exceed", "too large", "too big") && p.dropImages(func(data []byte) bool { return bytes.Equal(data, largest) && p.withhold(data) }):
		return "the largest image"
	case p.dropImages(func(data []byte) bool { return isOld(data) && p.withhold(data) }):
		return "the earlier images"
	case p.dropImages(p.withhold):
		return "images"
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
