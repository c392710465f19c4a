package approval

import (
	"fmt"
	"slices"

	"pillion/internal/action"
	"pillion/internal/config"
	"pillion/internal/shell"
)

func decideCommand(command action.Command, auto config.AutoApprove) Decision {
	entry, denied := findDenied(command, auto.DeniedCommands)
	switch {
	case denied == surely:
		return Decision{Deny, fmt.Sprintf("`%s` is in deniedCommands", brief(entry))}
	case !auto.Enabled || !auto.Command:
		return switchedOff(auto, "commands")
	case command.Opaque != "":
		return Decision{Ask, command.Opaque}
	case len(command.Words) == 0:
		return Decision{Ask, "it names no command"}
	}
	if unlisted := unlisted(command, auto.AllowedCommands); len(unlisted) > 0 {
		return Decision{Ask, fmt.Sprintf("`%s` is not in allowedCommands", brief(shell.Join(unlisted[0])))}
	}
	if denied == possibly {
		return Decision{Ask, fmt.Sprintf("it may turn out to be `%s`, which is in deniedCommands", brief(entry))}
	}
	return Decision{Allow, "every command is in allowedCommands"}
}

// unlisted returns the commands that begin with the words of no entry. Words count exactly: ./git is not git.
func unlisted(command action.Command, allowed []string) [][]string {
	commands := slices.Clone(command.Words)
	for _, entry := range allowed {
		prefix := shell.Split(entry)
		commands = slices.DeleteFunc(commands, func(words []string) bool {
			return len(prefix) > 0 && len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix)
		})
	}
	return commands
}
