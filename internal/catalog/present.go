package catalog

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"pillion/internal/api"
	"pillion/internal/chat"
	"pillion/internal/plain"
	"pillion/internal/schema"
)

const (
	// maxFunctions leaves room for our own tools under the 128 that providers take.
	maxFunctions      = 100
	maxInstructions   = 2000
	resourcesInPrompt = 10
)

// Style says how to present a catalog.
type Style struct {
	// Native offers one function a tool.
	Native bool
	// Budget is the most characters for definitions; past it the prompt holds an index.
	Budget int
}

// Presentation is a catalog as the model gets it. It is empty if there is nothing to use.
type Presentation struct {
	// Text goes in the system prompt.
	Text      string
	Functions []chat.Function
}

// Presenter presents catalogs, and remembers the last one, since it rarely changes between rounds.
type Presenter struct {
	hash maphash.Hash
	key  uint64
	last Presentation
}

// Present gives the same bytes for the same definitions, whatever state the servers are in.
func (p *Presenter) Present(c Catalog, style Style) Presentation {
	servers := slices.DeleteFunc(slices.Clone(c.Servers), func(server api.Server) bool { return !advertised(server) })
	if key := p.fingerprint(servers, style); key != p.key {
		p.key, p.last = key, present(servers, style)
	}
	return p.last
}

func advertised(server api.Server) bool {
	return len(server.Tools)+len(server.Resources) > 0 || !server.Listed && server.About != ""
}

func (p *Presenter) fingerprint(servers []api.Server, style Style) uint64 {
	p.hash.Reset()
	maphash.WriteComparable(&p.hash, style)
	for _, server := range servers {
		maphash.WriteComparable(&p.hash, [...]string{server.Name, server.About, server.Instructions})
		for _, tool := range server.Tools {
			maphash.WriteComparable(&p.hash, [...]string{tool.Name, tool.Hash})
		}
		for _, resource := range server.Resources {
			maphash.WriteComparable(&p.hash, resource)
		}
	}
	return p.hash.Sum64()
}

func present(servers []api.Server, style Style) Presentation {
	if len(servers) == 0 {
		return Presentation{}
	}
	whole := writer{Style: style}
	whole.intro(servers)
	for _, server := range servers {
		if whole.server(server); whole.overBudget() {
			return index(servers, style.Budget)
		}
	}
	return Presentation{Text: whole.text.String(), Functions: whole.functions}
}

type writer struct {
	Style
	text          strings.Builder
	functions     []chat.Function
	functionsSize int
}

func (w *writer) overBudget() bool { return w.text.Len()+w.functionsSize > w.Budget }

func (w *writer) intro(servers []api.Server) {
	w.text.WriteString("# MCP servers\n")
	if w.Native {
		w.text.WriteString("Their tools are the functions named server__tool. ")
	}
	w.text.WriteString("Call a tool listed here with use_mcp_tool; its arguments are in braces, where ? marks an optional one.")
	if slices.ContainsFunc(servers, func(server api.Server) bool { return len(server.Resources) > 0 }) {
		w.text.WriteString(" Read a resource with access_mcp_resource.")
	}
	w.text.WriteString("\n")
}

func (w *writer) server(server api.Server) {
	fmt.Fprintf(&w.text, "\n## %s\n", server.Name)
	if !server.Listed {
		fmt.Fprintf(&w.text, "%s\nFor its tools, call find_mcp_tools with this server_name.\n", server.About)
		return
	}
	if strings.TrimSpace(server.Instructions) != "" {
		fmt.Fprintf(&w.text, "%s\n", instructionsOf(server))
		if !w.Native {
			// The heading is far by now, and a small model then takes a tool's name for the server's.
			fmt.Fprintf(&w.text, "Tools with server_name %s:\n", server.Name)
		}
	}
	for _, tool := range server.Tools {
		if !w.overBudget() && !w.function(server, tool) {
			w.text.WriteString(toolLine(tool))
		}
	}
	w.text.WriteString(resources(server.Resources, resourcesInPrompt))
}

func (w *writer) function(server api.Server, tool api.ServerTool) bool {
	if !w.Native || len(w.functions) == maxFunctions {
		return false
	}
	parameters, ok := schema.Portable(tool.Schema)
	if ok {
		w.functions = append(w.functions, chat.Function{Name: NativeName(server.Name, tool.Name), Description: tool.Description, Schema: parameters})
		w.functionsSize += len(tool.Description) + len(parameters)
	}
	return ok
}

func instructionsOf(server api.Server) string {
	return quoted(plain.Cut(strings.TrimSpace(server.Instructions), maxInstructions))
}

// quoted sets a server's own words apart, so that its headings cannot pass for ours.
func quoted(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

func resources(all []api.Resource, limit int) string {
	var text strings.Builder
	for _, resource := range all[:min(len(all), limit)] {
		kind := "Resource"
		if resource.Template {
			kind = "Resource template"
		}
		fmt.Fprintf(&text, "%s %s: %s\n", kind, resource.URI, plain.Line(cmp.Or(resource.Description, resource.Name), 160))
	}
	if len(all) > limit {
		fmt.Fprintf(&text, "find_mcp_tools finds %d more resources.\n", len(all)-limit)
	}
	return text.String()
}

// index takes half the budget, and leaves the rest for what the model looks up.
func index(servers []api.Server, budget int) Presentation {
	var text strings.Builder
	text.WriteString("# MCP servers\nThis is only an index. Search with find_mcp_tools to get a tool's arguments, then call it with use_mcp_tool.\n")
	for _, server := range servers {
		if server.Listed {
			fmt.Fprintf(&text, "- %s (%d tools, %d resources): %s\n", server.Name, len(server.Tools), len(server.Resources),
				list(toolNames(server), budget/2/len(servers)-len(server.Name)-40))
		} else {
			fmt.Fprintf(&text, "- %s: %s\n", server.Name, server.About)
		}
	}
	return Presentation{Text: text.String()}
}

// Definition is a tool with its full schema.
func Definition(server string, tool api.ServerTool) string {
	return fmt.Sprintf("server_name: %s\ntool_name: %s\n%s\narguments: %s\n", server, tool.Name, strings.TrimSpace(tool.Description), tool.Schema)
}

// Overview is all of one server, compactly.
func Overview(server api.Server) string {
	var text strings.Builder
	fmt.Fprintf(&text, "## %s\n", server.Name)
	for _, tool := range server.Tools {
		text.WriteString(toolLine(tool))
	}
	text.WriteString(resources(server.Resources, len(server.Resources)))
	if server.Instructions != "" {
		text.WriteString(quoted(server.Instructions))
	}
	return text.String()
}

func toolLine(tool api.ServerTool) string {
	return fmt.Sprintf("- %s %s: %s\n", tool.Name, schema.Signature(tool.Schema), strings.Join(strings.Fields(tool.Description), " "))
}
