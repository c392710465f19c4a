package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
)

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
