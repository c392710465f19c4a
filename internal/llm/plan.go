package llm

import (
	"encoding/json"
	"maps"
	"net/http"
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
	// withheld holds the options and states that were given up.
	withheld [][]byte
	// hidden holds the images that this try goes without, and imageTries counts the choices of them so far.
	hidden     [][]byte
	imageTries int
}

func (c *Client) newPlan(request chat.Request) *plan {
	request.Messages = mend(request.Messages)
	p := &plan{request: request, options: c.options(request.CacheKey)}
	maps.DeleteFunc(p.options, func(name string, _ any) bool { return c.wasRefused([]byte(name)) })
	blind := c.model.Images != nil && !*c.model.Images
	p.request.Messages = withoutImages(request.Messages, func(data []byte) bool { return blind || c.wasRefused(data) })
	p.dropStates(func(opaque []byte) bool { return originOf(opaque) != c.origin || c.wasRefused(opaque) })
	return p
}

// concede gives up what a refusal blames, and names it. It returns nothing if there is no such part.
func (p *plan) concede(f *fault) string {
	// llama.cpp and Ollama answer 500 to an image that the model cannot take.
	if f.kind != rejected && (f.kind != unavailable || f.status != http.StatusInternalServerError) && f.kind != badURL && f.kind != badModel {
		return ""
	}
	blamed := f.param + " " + f.message
	if capture(`(?i)(image|\bvision|multi-?modal)`, blamed) != "" {
		if choices := suspectImages(p.request.Messages, blamed); p.imageTries < len(choices) {
			choice := choices[p.imageTries]
			p.hidden, p.imageTries = choice.images, p.imageTries+1
			return choice.name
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
