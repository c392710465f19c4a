package llm

import (
	"encoding/json"
)

// state is what the Opaque field of a message or a call holds. It is part of the store's format.
type state struct {
	// Origin is the API, host and model that made the state. Nobody else gets it.
	Origin string `json:"origin"`
	// Field is the Chat Completions field in which the message's Reasoning came.
	Field   string            `json:"field,omitempty"`
	Details []reasoningDetail `json:"details,omitempty"`
	Extra   json.RawMessage   `json:"extra,omitempty"`
	// Items are the reasoning items of a response.
	Items []placedItem `json:"items,omitempty"`
	Phase string       `json:"phase,omitempty"`
}

// placedItem is a reasoning item and its place among the text and calls of its response.
type placedItem struct {
	AfterText  bool            `json:"afterText,omitempty"`
	AfterCalls int             `json:"afterCalls,omitempty"`
	Item       json.RawMessage `json:"item"`
}

// seal returns nothing for a state that holds nothing.
func (s state) seal(origin string) json.RawMessage {
	if s.Field == "" && s.Details == nil && s.Extra == nil && s.Items == nil && s.Phase == "" {
		return nil
	}
	s.Origin = origin
	sealed, _ := marshal(s) // Its raw parts came out of a parser.
	return sealed
}

// unseal takes a damaged state for none.
func unseal(opaque []byte) state {
	var s state
	if len(opaque) == 0 || json.Unmarshal(opaque, &s) != nil {
		return state{}
	}
	return s
}

func originOf(opaque []byte) string { return unseal(opaque).Origin }
