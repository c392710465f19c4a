// Package nvim holds the files of the Neovim plugin, for `pillion install nvim`.
package nvim

import "embed"

// Files is the plugin as it lies on 'runtimepath'.
//
//go:embed doc lua plugin
var Files embed.FS
