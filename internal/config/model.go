package config

import "os"

// Model is an OpenAI-compatible endpoint and a model there.
type Model struct {
	BaseURL string
	Name    string
	// APIKey is not expanded.
	APIKey string
	// API is chat, responses, or empty for the endpoint's default.
	API string
	// Images is nil for the default, true.
	Images *bool
	// ContextWindow is in tokens, and 0 if the endpoint is to be asked.
	ContextWindow int
}

// parseModel reads "model" or a profile. With any problem the model is not used.
func parseModel(entry Member) (Model, []Problem) {
	var m Model
	problems := entry.DecodeFields(Fields{
		"baseUrl": &m.BaseURL, "name": &m.Name, "apiKey": &m.APIKey, "api": &m.API,
		"images": &m.Images, "contextWindow": &m.ContextWindow,
	})
	return m, problems
}

// environmentModel is the model that serves when config.json has none.
func environmentModel() (Model, bool) {
	m := Model{BaseURL: os.Getenv("OPENAI_BASE_URL"), Name: os.Getenv("PILLION_MODEL")}
	if os.Getenv("OPENAI_API_KEY") != "" {
		m.APIKey = "${env:OPENAI_API_KEY}"
	}
	return m, m.Name != "" && (m.BaseURL != "" || m.APIKey != "")
}
