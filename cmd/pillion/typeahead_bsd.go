//go:build darwin || freebsd || netbsd || openbsd

package main

import "golang.org/x/sys/unix"

func discardTypeAhead() { _ = unix.IoctlSetPointerInt(unix.Stdin, unix.TIOCFLUSH, unix.TCIFLUSH) }
