package config

import (
	"strings"
	"testing"
)

func TestModelFaultsNameLineAndCure(t *testing.T) {
	const good = `"baseUrl": "http://127.0.0.1/v1", "name": "m", `
	for fields, want := range map[string]string{
		good + `"idleTimeout": 0, "maxRetries": 0, "prices": {"input": 0.5, "cached": 0}, "body": {"seed": null}`: "",
		`"provider": "openai", "name": "m"`: "",
		`"name": "m"`:                       `needs "baseUrl"`,
		`"provider": "openai"`:              `needs "name"`,
		good + `"api": "completions"`:       `"chat" or "responses"`,
		good + `"idleTimeout": -1`:          "0 or more",
		good + `"prices": {"input": "$3"}`:  "a number",
		good + `"body": []`:                 "an object",
		good + `"body": {"stream": false}`:  `Pillion sets "stream" itself`,
	} {
		_, problems, err := parseSettings("config.json", []byte("{\n\"model\": {"+fields+"}}"))
		switch {
		case err != nil || (len(problems) == 0) != (want == ""):
			t.Errorf("%s: problems %v, error %v", fields, problems, err)
		case want != "" && (problems[0].Line != 2 || !strings.Contains(problems[0].Message, want)):
			t.Errorf("%s: problem %v, want %q on line 2", fields, problems[0], want)
		}
	}
}
