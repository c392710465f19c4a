package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pillion/internal/action"
)

// Judge says what approval needs to know of paths that are already resolved.
func (w *Workspace) Judge(paths ...string) []action.Path {
	steering := w.steeringTargets()
	judged := make([]action.Path, len(paths))
	for i, path := range paths {
		root, relative := w.locate(path)
		// The root's own name counts too, since a user may open .vscode itself.
		names := plainNames(filepath.Base(root) + "/" + relative)
		judged[i] = action.Path{
			Abs: path, Rel: relative, Outside: root == "", Secret: w.IsSecret(path), Ignored: w.Blocked(path),
			Protected: slices.ContainsFunc(names, steers) || slices.ContainsFunc(steering, func(target string) bool {
				_, inside := within(strings.ToLower(target), strings.ToLower(path))
				return inside
			}),
		}
	}
	return judged
}

// Readable reports whether the file at a path from git or the editor may be shown without asking.
func (w *Workspace) Readable(path string) bool {
	path, err := w.absolute(path)
	if err != nil {
		return false
	}
	return !slices.ContainsFunc(slices.Compact([]string{path, Real(path)}), func(path string) bool {
		root, _ := w.locate(path)
		return root == "" || w.Guarded(path)
	})
}

// Guarded reports whether a resolved path is secret or blocked.
func (w *Workspace) Guarded(path string) bool { return w.IsSecret(path) || w.Blocked(path) }

// InGit reports whether a resolved path belongs to a repository's own data.
func (w *Workspace) InGit(path string) bool {
	_, relative := w.locate(path)
	return slices.Contains(plainNames(relative), ".git")
}

// locate returns the first root that holds path and the path from there, or else no root and path itself.
func (w *Workspace) locate(path string) (root, relative string) {
	for _, root := range w.roots {
		if relative, ok := within(root, path); ok {
			return root, relative
		}
	}
	return "", path
}

func (w *Workspace) isOwnOutput(taskID, path string) bool {
	relative, ok := within(w.dirs.Outputs(), path)
	owner, _, _ := strings.Cut(relative, "/")
	return ok && (owner == taskID || owner == "playwright")
}

// plainNames splits a path into names, without what some file system disregards:
// case, invisible characters, dots and spaces at the end, and a stream's name.
func plainNames(path string) []string {
	names := strings.Split(filepath.ToSlash(path), "/")
	for i, name := range names {
		names[i] = plainName(name)
	}
	return names
}

func plainName(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return unicode.ToLower(r)
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r)) // By way of upper case, ſ becomes s.
	}, name), ". ")
}

// steeringNames are the files and folders that steer git, an editor or an agent.
func steeringNames() []string {
	return []string{
		".git", ".gitignore", ".gitattributes", ".gitmodules", ".pillionignore", ".rooignore", ".clineignore",
		".vscode", ".nvim.lua", ".nvimrc", ".exrc", ".lazy.lua",
		".pillion", ".roo", ".kilocode", ".cursor", ".mcphub", ".cline", ".codeium", ".clinerules",
		".roomodes", ".kilocodemodes", ".roorules", ".mcp.json", ".claude.json", "AGENTS.md",
		"mcp_settings.json", "cline_mcp_settings.json", "claude_desktop_config.json",
	}
}

func steers(name string) bool {
	return strings.HasPrefix(name, ".roorules-") || strings.HasPrefix(name, ".clinerules-") || strings.HasSuffix(name, ".code-workspace") ||
		slices.ContainsFunc(steeringNames(), func(other string) bool { return strings.EqualFold(name, other) })
}

// steeringTargets returns Pillion's own folders, and where the links among the steering files lead:
// if AGENTS.md is a link to CLAUDE.md, a write to that changes the rules.
func (w *Workspace) steeringTargets() []string {
	targets := append(linkTargets(w.dirs.Config, 3), w.dirs.Config, w.dirs.State)
	for _, root := range w.roots {
		for _, name := range steeringNames() {
			depth := 3
			if name == ".git" {
				depth = 0
			}
			targets = append(targets, linkTargets(filepath.Join(root, name), depth)...)
		}
	}
	return targets
}

func linkTargets(path string, depth int) (targets []string) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		targets = append(targets, Real(path))
	}
	if depth > 0 && checkFolder(path) == nil {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				targets = append(targets, linkTargets(filepath.Join(path, entry.Name()), depth-1)...)
			}
		}
	}
	return targets
}

// IsSecret goes by a file's name and by how it begins. A folder, such as a Python environment named .env, is no secret.
func (w *Workspace) IsSecret(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return (err != nil || !info.IsDir()) && w.HasSecretName(path)
	}
	if w.HasSecretName(path) {
		return true
	}
	file, err := OpenOnDisk(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, keyHeadLength)
	read, _ := file.Read(head)
	return IsPrivateKey(head[:read])
}

// HasSecretName reports whether a resolved path is where credentials are usually kept.
func (w *Workspace) HasSecretName(path string) bool {
	name := plainName(filepath.Base(path))
	switch filepath.Ext(name) {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".netrc", ".pgpass", ".pypirc", ".npmrc", ".git-credentials":
		return true
	}
	switch name {
	case "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk":
		return true
	case "credentials":
		return plainName(filepath.Base(filepath.Dir(path))) == ".aws"
	case "config.json", "mcp.json":
		return filepath.Dir(path) == w.dirs.Config
	}
	if relative, ok := within(w.dirs.State, path); ok {
		_, isOutput := within(w.dirs.Outputs(), path)
		return !isOutput && relative != "."
	}
	return strings.HasPrefix(name, ".env")
}

// keyHeadLength has room for a chain of certificates before the key.
const keyHeadLength = 32 << 10

// IsPrivateKey reports whether a file that begins with head is a private key: in PEM form, alone or
// with certificates, or a service account's. Source code that only quotes one is not.
func IsPrivateKey(head []byte) bool {
	head = bytes.TrimLeft(head[:min(len(head), keyHeadLength)], "\uFEFF \t\r\n")
	for _, start := range []string{"-----BEGIN ", "Bag Attributes", "Key Attributes", "Certificate:", "Private-Key:", "subject="} {
		if bytes.HasPrefix(head, []byte(start)) {
			return bytes.Contains(head, []byte("PRIVATE KEY"))
		}
	}
	return bytes.HasPrefix(head, []byte("{")) && bytes.Contains(head[:min(len(head), 80)], []byte(`"service_account"`))
}
