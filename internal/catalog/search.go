package catalog

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"pillion/internal/api"
)

// A word counts for more the nearer it is to a tool's identity.
const (
	nameWeight   = 4.0
	serverWeight = 3.0
	textWeight   = 1.0
	schemaWeight = 0.3
)

// candidate is a tool or resource, with the weight at which it holds each word of the query.
type candidate struct {
	server   *api.Server
	describe func() string
	weights  []float64
	// extra counts the words of its name that the query lacks, so that the closest name wins a tie.
	extra int
	score float64
}

// Search returns the definitions of the tools and resources that best match a query, best first, and
// then the instructions of the best one's server. A rare word counts for more than a common one.
func Search(servers []api.Server, query string, limit int) []string {
	terms := slices.Compact(slices.Sorted(slices.Values(words(query))))
	var all []candidate
	for i := range servers {
		server := &servers[i]
		for _, tool := range server.Tools {
			all = append(all, weigh(terms, server, tool.Name, tool.Description, string(tool.Schema),
				func() string { return Definition(server.Name, tool) }))
		}
		for _, resource := range server.Resources {
			all = append(all, weigh(terms, server, resource.Name, resource.Description+" "+resource.URI, "",
				func() string { return "server_name: " + server.Name + "\n" + resources([]api.Resource{resource}, 1) }))
		}
	}
	for term := range terms {
		score(all, term)
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.extra-b.extra) })
	var found []string
	for _, c := range all[:min(len(all), limit)] {
		found = append(found, c.describe())
	}
	// An index in the prompt has no room for them.
	if len(all) > 0 && all[0].server.Instructions != "" {
		found = append(found, "The instructions of "+all[0].server.Name+":\n"+instructionsOf(*all[0].server))
	}
	return found
}

func score(all []candidate, term int) {
	holders := 0.0
	for _, c := range all {
		holders += min(c.weights[term], 1)
	}
	rarity := math.Log(1 + float64(len(all))/(holders+0.5))
	for i, c := range all {
		// Saturation: matching one more word beats matching one word in more places.
		all[i].score += rarity * c.weights[term] / (c.weights[term] + 1.5)
	}
}

func weigh(terms []string, server *api.Server, name, text, schema string, describe func() string) candidate {
	c := candidate{server: server, describe: describe, weights: make([]float64, len(terms))}
	add := func(field string, weight float64) (unmatched int) {
		held := words(field)
		unmatched = len(held)
		for i, term := range terms {
			if slices.Contains(held, term) {
				c.weights[i] += weight
				unmatched--
			}
		}
		return unmatched
	}
	c.extra = add(name, nameWeight)
	add(server.Name, serverWeight)
	add(text, textWeight)
	add(schema, schemaWeight)
	return c
}

// words splits text at punctuation and camelCase, and strips the commonest English endings.
func words(text string) (all []string) {
	start, previous := 0, ' '
	for i, r := range text + " " {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if inWord && !unicode.Is(unicode.Han, r) && (!unicode.IsUpper(r) || !unicode.IsLower(previous)) && start >= 0 {
			previous = r
			continue
		}
		if start >= 0 && start < i {
			all = append(all, stem(strings.ToLower(text[start:i])))
		}
		if start, previous = i, r; !inWord {
			start = -1
		}
	}
	return all
}

func stem(word string) string {
	for _, ending := range []string{"ies", "ing", "ed", "es", "s", "e", "y"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) > 2 {
			return root
		}
	}
	return word
}
