package mcpbridge

import (
	"fmt"
	"maps"
	"slices"

	"pillion/internal/config"
	"pillion/mcpbridge/define"
)

// A list's own key comes first, then the spelling that an entry pasted from another tool may have.
func alwaysAllowKeys() []string   { return []string{"alwaysAllow", "autoApprove"} }
func disabledToolsKeys() []string { return []string{"disabledTools", "disabled_tools"} }

// SetEnabled turns a server on or off in the user's mcp.json.
func (h *Hub) SetEnabled(name string, on bool) error {
	return h.change(name, func(s *server) error {
		return h.patch(s, func(draft *config.Draft, entry []string) error { return draft.Set(!on, append(entry, "disabled")...) })
	})
}

// SetTimeout sets a server's timeout in the user's mcp.json.
func (h *Hub) SetTimeout(name string, seconds int) error {
	if seconds < 1 || seconds > define.MaxTimeout {
		return fmt.Errorf("a timeout must be 1 to %d seconds, not %d", define.MaxTimeout, seconds)
	}
	return h.change(name, func(s *server) error {
		return h.patch(s, func(draft *config.Draft, entry []string) error {
			return draft.Set(seconds, append(entry, "timeout")...)
		})
	})
}

// SetToolsEnabled takes tools out of the server's disabledTools, or puts them in.
func (h *Hub) SetToolsEnabled(name string, tools []string, on bool) error {
	return h.change(name, func(s *server) error {
		for _, tool := range tools {
			if _, found := s.catalog.tool(tool); !found && s.catalog != nil && tool != everyTool && !slices.Contains(s.settings.DisabledTools, tool) {
				return fmt.Errorf("the MCP server %q has no tool %q; its enabled tools are: %s", name, tool, s.enabledToolNames())
			}
		}
		list := toolList{keys: disabledToolsKeys(), current: s.settings.DisabledTools}
		if s.catalog != nil {
			for _, tool := range s.catalog.Tools {
				list.covered = append(list.covered, tool.Name)
			}
		}
		return h.patch(s, func(draft *config.Draft, entry []string) error { return list.include(draft, entry, tools, !on) })
	})
}

// SetAlwaysAllow grants a tool with the definition that has this hash, or withdraws the grant.
// An empty hash stands for the one in the catalog.
func (h *Hub) SetAlwaysAllow(name, tool, hash string, on bool) error {
	return h.change(name, func(s *server) error {
		if !s.trusted() {
			return s.barred()
		}
		if listed, found := s.catalog.tool(tool); hash == "" && on {
			if hash = listed.Hash; !found {
				return fmt.Errorf("the MCP server %q has not listed a tool %q; `pillion mcp test %s` lists them", name, tool, name)
			}
		}
		list := toolList{keys: alwaysAllowKeys(), current: s.settings.AlwaysAllow, covered: slices.Sorted(maps.Keys(s.consent.Pins))}
		err := h.patch(s, func(draft *config.Draft, entry []string) error { return list.include(draft, entry, []string{tool}, on) })
		if err == nil && on {
			h.pin(s, map[string]string{tool: hash})
		}
		return err
	})
}

func (h *Hub) change(name string, change func(*server) error) error {
	defer h.lockFresh()()
	s, err := h.find(name)
	if err != nil {
		return err
	}
	return change(s)
}

// patch needs h.mu. It changes the entry in the user's mcp.json that holds the server's settings.
// A project's own files are never written.
func (h *Hub) patch(s *server, change func(draft *config.Draft, entry []string) error) error {
	defer h.refresh()
	return h.options.Dirs.Patch(h.options.Dirs.MCPFile(), func(draft *config.Draft) error {
		entry := define.KeysOf(draft.Node, s.name)
		if s.scope == scopeProject {
			entry = []string{define.ProjectsKey, h.options.Workspace, s.name}
		} else if _, found := draft.Get(entry...); !found && s.scope == scopeUser {
			return fmt.Errorf("the MCP server %q has just been removed from %s", s.name, s.file)
		}
		return change(draft, slices.Clip(entry))
	})
}

// toolList is a list of tools in an entry.
type toolList struct {
	keys []string
	// current is the list as it applies, and covered what "*" in it stands for.
	current, covered []string
}

func (l toolList) include(draft *config.Draft, entry, tools []string, wanted bool) error {
	under := func(key string) []string { return append(slices.Clip(entry), key) }
	present := slices.DeleteFunc(slices.Clone(l.keys), func(key string) bool { _, found := draft.Get(under(key)...); return !found })
	var added, removed []string
	if len(present) == 0 {
		// The list may so far have come from the project, and ours replaces that one whole.
		present, added = l.keys[:1], slices.Clone(l.current)
	}
	switch {
	case wanted:
		added = append(added, tools...)
	case slices.Contains(l.current, everyTool) && !slices.Contains(tools, everyTool):
		added, removed = append(added, l.covered...), append(slices.Clone(tools), everyTool)
	default:
		removed = tools
	}
	for _, key := range present {
		if err := editList(draft, under(key), added, removed); err != nil {
			return err
		}
		added = nil
	}
	return nil
}

func editList(draft *config.Draft, keys, added, removed []string) (err error) {
	if node, found := draft.Get(keys...); found {
		if spelledOut, shorthand := map[string][]string{"true": {everyTool}, "false": {}, "null": {}}[string(node.Raw())]; shorthand {
			err = draft.Set(spelledOut, keys...)
		}
	}
	for i, tool := range slices.Concat(added, removed) {
		if err == nil {
			err = draft.Include(tool, i < len(added), keys...)
		}
	}
	return err
}
