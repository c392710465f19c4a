// Package api holds the types of the pillion/* protocol, which the agent, the terminal and both
// editor plugins share. The TypeScript types are generated from it.
package api

//go:generate go run ./typescript
