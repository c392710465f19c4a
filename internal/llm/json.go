package llm

import (
	"encoding/json"
	"errors"
	"strings"

	"pillion/internal/verbatim"
)

// quote returns text as a JSON string.
func quote(text string) json.RawMessage {
	quoted, _ := verbatim.Marshal(text) // Every string has an encoding.
	return quoted
}

// unmarshalLoosely skips fields of an unexpected type, so that one of them does not void a reply.
func unmarshalLoosely(data []byte, target any) error {
	err := json.Unmarshal(data, target)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

// looseText is a string that some endpoints send as the JSON value that it would hold.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || !present(data) {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = looseText(data)
	return nil
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

func isObject(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && json.Valid([]byte(text))
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
