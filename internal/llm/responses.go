package llm

import (
	"encoding/json"

	"pillion/internal/chat"
)

// responses is the Responses API, used without any state at the provider.
type responses struct{}

// inputItem is a message, a call or a result. It has no id, which would refer to a stored item.
type inputItem struct {
	Type      string `json:"type"`
	Role      string `json:"role,omitempty"`
	Content   any    `json:"content,omitempty"`
	Phase     string `json:"phase,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`
}

type responsesTool struct {
	Type string `json:"type"`
	wireFunction
	// Strict is always false: by default this API makes optional arguments required.
	Strict bool `json:"strict"`
}

func (responses) path() string { return "responses" }

func (responses) options() fields {
	return fields{
		"include":   json.RawMessage(`["reasoning.encrypted_content"]`),
		"reasoning": json.RawMessage(`{"summary":"auto"}`),
	}
}

func (r responses) conversation(request chat.Request) fields {
	input := make([]any, 0, len(request.Messages))
	for _, message := range request.Messages {
		switch message.Role {
		case chat.Assistant:
			input = r.appendReply(input, message)
		case chat.Tool:
			input = append(input, inputItem{Type: "function_call_output", CallID: message.CallID, Output: message.Text})
		case chat.User:
			input = append(input, inputItem{Type: "message", Role: "user", Content: r.content(message)})
		}
	}
	body := fields{"input": input, "store": false}
	if !blank(request.System) {
		body["instructions"] = request.System
	}
	if len(request.Functions) > 0 {
		tools := make([]responsesTool, len(request.Functions))
		for i, function := range request.Functions {
			tools[i] = responsesTool{Type: "function", wireFunction: functionOf(function)}
		}
		body["tools"] = tools
	}
	return body
}

func (responses) content(message chat.Message) any {
	if len(message.Images) == 0 {
		return message.Text
	}
	var parts []fields
	if message.Text != "" {
		parts = append(parts, fields{"type": "input_text", "text": message.Text})
	}
	for _, image := range message.Images {
		parts = append(parts, fields{"type": "input_image", "image_url": dataURL(image), "detail": "auto"})
	}
	return parts
}

// appendReply puts each reasoning item before the item that it led to. One that led to none is
// left out, since the API refuses it.
func (responses) appendReply(input []any, message chat.Message) []any {
	state := unseal(message.Opaque)
	reasoning := state.Items
	appendReasoning := func(due func(placedItem) bool) {
		for ; len(reasoning) > 0 && due(reasoning[0]); reasoning = reasoning[1:] {
			input = append(input, reasoning[0].Item)
		}
	}
	if message.Text != "" {
		appendReasoning(func(item placedItem) bool { return !item.AfterText && item.AfterCalls == 0 })
		input = append(input, inputItem{Type: "message", Role: "assistant", Content: message.Text, Phase: state.Phase})
	}
	for i, call := range message.Calls {
		appendReasoning(func(item placedItem) bool { return item.AfterCalls <= i })
		input = append(input, inputItem{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.Arguments})
	}
	return input
}
