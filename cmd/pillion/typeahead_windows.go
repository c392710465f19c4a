package main

import "golang.org/x/sys/windows"

func discardTypeAhead() { _ = windows.FlushConsoleInputBuffer(windows.Stdin) }
