package llm

import (
	"encoding/base64"
	"encoding/json"

	"pillion/internal/chat"
)

// completions is the Chat Completions API.
type completions struct{ provider string }

type completionMessage struct {
	Role string `json:"role"`
	// Content is a string, a list of parts, or null beside calls.
	Content          any               `json:"content"`
	ReasoningContent *string           `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details,omitempty"`
	ExtraContent     json.RawMessage   `json:"extra_content,omitempty"`
	ToolCalls        []completionCall  `json:"tool_calls,omitempty"`
	ToolCallID       string            `json:"tool_call_id,omitempty"`
}

type completionCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type completionTool struct {
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

func functionOf(function chat.Function) wireFunction {
	if !present(function.Schema) {
		function.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return wireFunction{function.Name, function.Description, function.Schema}
}

func dataURL(image chat.Image) string {
	return "data:" + image.MIME + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

func (completions) path() string { return "chat/completions" }

func (completions) options() fields {
	return fields{"stream_options": json.RawMessage(`{"include_usage":true}`)}
}

func (c completions) conversation(request chat.Request) fields {
	messages := make([]completionMessage, 0, len(request.Messages)+1)
	if !blank(request.System) {
		messages = append(messages, completionMessage{Role: "system", Content: request.System})
	}
	for _, message := range request.Messages {
		if message.Role == chat.Assistant {
			messages = append(messages, c.reply(message))
		} else {
			messages = append(messages, completionMessage{Role: string(message.Role), Content: c.content(message), ToolCallID: message.CallID})
		}
	}
	body := fields{"messages": messages}
	if len(request.Functions) > 0 {
		tools := make([]completionTool, len(request.Functions))
		for i, function := range request.Functions {
			tools[i] = completionTool{"function", functionOf(function)}
		}
		body["tools"] = tools
	}
	return body
}

func (completions) content(message chat.Message) any {
	if len(message.Images) == 0 {
		return message.Text
	}
	var parts []fields
	if message.Text != "" {
		parts = append(parts, fields{"type": "text", "text": message.Text})
	}
	for _, image := range message.Images {
		parts = append(parts, fields{"type": "image_url", "image_url": fields{"url": dataURL(image)}})
	}
	return parts
}

// reply sends reasoning back in the field that it came in.
func (c completions) reply(message chat.Message) completionMessage {
	state := unseal(message.Opaque)
	wire := completionMessage{Role: "assistant", ReasoningDetails: state.Details, ExtraContent: state.Extra}
	if message.Text != "" {
		wire.Content = message.Text
	}
	switch {
	case state.Field == "reasoning_content":
		wire.ReasoningContent = &message.Reasoning
	case state.Field == "reasoning" && state.Details == nil:
		wire.Reasoning = message.Reasoning
	case c.provider == deepSeek: // It demands the field even of replies that had no reasoning.
		wire.ReasoningContent = new("")
	}
	for _, call := range message.Calls {
		wireCall := completionCall{ID: call.ID, Type: "function", ExtraContent: unseal(call.Opaque).Extra}
		wireCall.Function.Name, wireCall.Function.Arguments = call.Name, call.Arguments
		wire.ToolCalls = append(wire.ToolCalls, wireCall)
	}
	// Gemini demands a signature on a reply's first call, and documents this one for calls that it did not make.
	if c.provider == gemini && len(wire.ToolCalls) > 0 && wire.ToolCalls[0].ExtraContent == nil {
		wire.ToolCalls[0].ExtraContent = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
	}
	return wire
}
