package workspace

import (
	"io"
	"io/fs"
	"os"
)

const folderFlags = 0

// OpenOnDisk opens a regular file.
func OpenOnDisk(path string) (io.ReadCloser, error) { return os.Open(path) }

func hasOtherNames(fs.FileInfo) bool { return false }

// inherit has nothing to do, since a new file gets its access list from its folder.
func inherit(*os.File, string, fs.FileInfo) bool { return true }
