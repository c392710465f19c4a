package main

import "golang.org/x/sys/unix"

func discardTypeAhead() { _ = unix.IoctlSetInt(unix.Stdin, unix.TCFLSH, unix.TCIFLUSH) }
