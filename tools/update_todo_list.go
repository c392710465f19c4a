package tools

import (
	"context"
	"fmt"

	"pillion/internal/action"
	"pillion/internal/api"
)

func updateTodoList(task Task) Tool {
	type arguments struct {
		Todos []api.Todo `json:"todos"`
	}
	return define("update_todo_list", action.GroupAlways,
		"Replace the todo list that the user sees. Use it for work of three or more steps.",
		`{"type":"object","properties":{"todos":{"type":"array","maxItems":100,"items":{"type":"object","properties":{"text":{"type":"string"},`+
			`"status":{"type":"string","enum":["pending","in_progress","completed"]}},"required":["text","status"]}}},"required":["todos"]}`,
		func(_ context.Context, _ Call, args arguments) (Plan, error) {
			done := 0
			for _, todo := range args.Todos {
				if todo.Status == api.TodoCompleted {
					done++
				}
			}
			progress := fmt.Sprintf("%d of %d done", done, len(args.Todos))
			return Plan{
				Action: action.Action{Kind: action.Internal, Title: "Todo list: " + progress},
				Run: func(context.Context) (Result, error) {
					return Result{Text: "The list is updated: " + progress + "."}, task.SetTodos(args.Todos)
				},
			}, nil
		})
}
