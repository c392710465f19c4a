package define

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pillion/internal/config"
)

// declaredInput is an item of "inputs" as VS Code writes it.
type declaredInput struct {
	Input
	Type    string         `json:"type"`
	Options []choiceOption `json:"options"`
}

// choiceOption is written as text, or as an object with a label and a value.
type choiceOption struct{ Value string }

func (o *choiceOption) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &o.Value)
	}
	return json.Unmarshal(data, (*struct{ Value string })(o))
}

func readInputs(field config.Member) (map[string]declaredInput, error) {
	var list []declaredInput
	if err := field.Decode(&list); err != nil {
		return nil, err
	}
	inputs := map[string]declaredInput{}
	for _, declared := range list {
		for _, option := range declared.Options {
			declared.Input.Options = append(declared.Input.Options, option.Value)
		}
		inputs[declared.ID] = declared
	}
	return inputs, nil
}

// NamesFilledBy returns the variables, headers and flags that get the input's value.
func (l Launch) NamesFilledBy(input Input) (names []string) {
	l.eachNamedValue(func(name, value string) {
		if strings.Contains(value, "${input:"+input.ID+"}") {
			names = append(names, name)
		}
	})
	return names
}

// useInput makes the input a part of the definition. One that is not declared is asked for as a password.
func (e *entryReader) useInput(id string) error {
	declared, found := e.inputs[id]
	if !found {
		declared.Input = Input{ID: id, Password: true}
	}
	if declared.Type == "command" {
		return fmt.Errorf(`the input %q comes from a VS Code command, which Pillion cannot run; make its "type" "promptString"`, id)
	}
	if !slices.ContainsFunc(e.server.Inputs, func(input Input) bool { return input.ID == id }) {
		e.server.Inputs = append(e.server.Inputs, declared.Input)
	}
	return nil
}
