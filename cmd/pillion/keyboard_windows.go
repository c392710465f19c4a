package main

import (
	"os"

	"golang.org/x/sys/windows"
)

const keyboardPath = "CONIN$"

func discardTypeAhead() { _ = windows.FlushConsoleInputBuffer(windows.Handle(os.Stdin.Fd())) }
