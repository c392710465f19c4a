package content_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"pillion/mcpbridge/content"
)

const (
	gif     = "R0lGODlhAQABAAAAACw="
	unknown = "[content in a form that Pillion does not know] "
)

func TestEachPartLeavesATrace(t *testing.T) {
	for part, want := range map[string]string{
		`{"type":"text","text":"hi"}`:                                         "hi",
		`{"type":"image","mimeType":"image/png","data":"` + gif + `"}`:        "[image, image/gif, 14 bytes: attached]",
		`{"type":"image","data":"data:image/gif;base64,` + gif + `"}`:         "[image, image/gif, 14 bytes: attached]",
		`{"type":"image","mimeType":"image/svg+xml","data":"PHN2Zy8+"}`:       "[image, image/svg+xml, as text]\n<svg/>",
		`{"type":"image","mimeType":"image/png","data":"AAEC"}`:               "[image, image/png, 3 bytes: cannot be shown]",
		`{"type":"audio","mimeType":"audio/wav","data":"AAEC"}`:               "[audio, audio/wav, 3 bytes: cannot be shown]",
		`{"type":"resource_link","uri":"a://b","name":"B"}`:                   "[link to a resource: a://b | B]",
		`{"type":"resource","resource":{"uri":"a://b","text":"inside"}}`:      "[resource a://b]\ninside",
		`{"type":"resource","resource":{"uri":"a://b","blob":"` + gif + `"}}`: "[resource a://b, image/gif, 14 bytes: attached]",
		`{"type":"resource","resource":{}}`:                                   unknown + `{"type":"resource","resource":{}}`,
		`{"type":"text","text":7}`:                                            unknown + `{"type":"text","text":7}`,
		`"bare"`:                                                              unknown + `"bare"`,
	} {
		if got := content.Tool(json.RawMessage(`{"content":[` + part + `,{"type":"text","text":"end"}]}`)); got.Text != want+"\nend" {
			t.Errorf("%s: got %q", part, got.Text)
		}
	}
}

func TestStructuredContentAppearsOnce(t *testing.T) {
	for result, want := range map[string]string{
		`{"structuredContent": {"n": 9007199254740993}}`:                                              `{"n":9007199254740993}`,
		`{"content":[{"type":"text","text":"{\"b\":2, \"a\":1}"}],"structuredContent":{"a":1,"b":2}}`: `{"b":2, "a":1}`,
		`{"content":[{"type":"text","text":"same"}],"structuredContent":{"result":"same"}}`:           "same",
		`{"content":[{"type":"text","text":"Found 1"}],"structuredContent":{"ids":[4]}}`:              "Found 1\n" + `{"ids":[4]}`,
		`{"content":[]}`:       "[the server returned no content]",
		`{"toolResult":"old"}`: unknown + `{"toolResult":"old"}`,
	} {
		if got := content.Tool(json.RawMessage(result)); got.Text != want || got.Failed {
			t.Errorf("%s: got %+v", result, got)
		}
	}
}

func TestResourceAndPrompt(t *testing.T) {
	if got := content.Resource(json.RawMessage(`{"contents":[{"uri":"a","text":"1"},{"uri":"b","text":"2"}]}`)).Text; got != "[resource a]\n1\n[resource b]\n2" {
		t.Errorf("got %q", got)
	}
	prompt := `{"messages":[{"role":"user","content":{"type":"text","text":"Q"}},{"role":"assistant","content":{"type":"text","text":"A"}}]}`
	if got := content.Prompt(json.RawMessage(prompt)).Text; got != "Q\n[assistant]\nA" {
		t.Errorf("got %q", got)
	}
}

func FuzzRender(f *testing.F) {
	f.Add(`{"content":{"type":"image","data":"` + gif + `"},"structuredContent":{"a":[1]},"contents":[{"blob":""}],"messages":[{}]}`)
	f.Fuzz(func(t *testing.T, result string) {
		for _, render := range []func(json.RawMessage) content.Result{content.Tool, content.Resource, content.Prompt} {
			if text := render(json.RawMessage(result)).Text; text == "" || !utf8.ValidString(text) {
				t.Errorf("got %q", text)
			}
		}
	})
}
