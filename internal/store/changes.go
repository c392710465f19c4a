package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
)

// FileState is what stood at a path. The store gives Kind and Mode no meaning.
type FileState struct {
	Kind string
	Mode uint32
	Data []byte
}

// Change is one change of a file, link or folder.
type Change struct {
	ID     int64
	TaskID string
	Step   int64
	// MadeBy is the undo that made the change, negated for its redo, and 0 for a tool call.
	MadeBy          int64
	Path, MovedFrom string
	Before, After   FileState
}

// AddChanges stores all changes or none, and fills in their ids.
func (s *Store) AddChanges(changes []Change) error {
	return s.transact(func(tx *sql.Tx) error {
		for i := range changes {
			if err := addChange(tx, &changes[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func addChange(tx *sql.Tx, c *Change) error {
	before, beforeErr := addContent(tx, c.Before.Data)
	after, afterErr := addContent(tx, c.After.Data)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	return tx.QueryRow(`INSERT INTO changes (task_id, step, made_by, path, moved_from,
			before_kind, before_mode, before_hash, after_kind, after_mode, after_hash)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		c.TaskID, c.Step, c.MadeBy, c.Path, c.MovedFrom, c.Before.Kind, c.Before.Mode, before, c.After.Kind, c.After.Mode, after).Scan(&c.ID)
}

func contentHash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func addContent(tx *sql.Tx, data []byte) (hash string, err error) {
	hash = contentHash(data)
	_, err = tx.Exec("INSERT OR IGNORE INTO contents VALUES (?, coalesce(?, x''))", hash, data)
	return hash, err
}

// DropChanges forgets changes that could not be made.
func (s *Store) DropChanges(changes []Change) error {
	_, err := s.exec("DELETE FROM changes WHERE id IN (SELECT value FROM json_each(?))", changeIDs(changes))
	return err
}

// Changes returns, oldest first, the tasks' changes that an undo made, or with 0 their tool calls, and that still stand.
func (s *Store) Changes(taskIDs []string, madeBy int64) (changes []Change, err error) {
	err = s.each(func(rows *sql.Rows) error {
		c := Change{MadeBy: madeBy}
		var before, after string
		err := rows.Scan(&c.ID, &c.TaskID, &c.Step, &c.Path, &c.MovedFrom,
			&c.Before.Kind, &c.Before.Mode, &before, &c.Before.Data, &c.After.Kind, &c.After.Mode, &after, &c.After.Data)
		if err == nil && (contentHash(c.Before.Data) != before || contentHash(c.After.Data) != after) {
			err = fmt.Errorf("the stored copy of %s is damaged", c.Path)
		}
		changes = append(changes, c)
		return err
	}, `SELECT id, task_id, step, path, moved_from, before_kind, before_mode, before_hash, b.data, after_kind, after_mode, after_hash, a.data
		FROM changes LEFT JOIN contents b ON b.hash = before_hash LEFT JOIN contents a ON a.hash = after_hash
		WHERE task_id IN (SELECT value FROM json_each(?)) AND made_by = ? AND undone_by = 0 ORDER BY id`, jsonList(taskIDs), madeBy)
	return changes, err
}

// BeginUndo returns the id of a new undo.
func (s *Store) BeginUndo(taskID string) (int64, error) {
	result, err := s.exec("INSERT INTO undos (task_id) VALUES (?)", taskID)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// FinishUndo marks the changes that an undo has taken back.
func (s *Store) FinishUndo(id int64, changes []Change) error {
	return s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("UPDATE changes SET undone_by = ? WHERE id IN (SELECT value FROM json_each(?))", id, changeIDs(changes))
		if err == nil {
			_, err = tx.Exec("UPDATE undos SET finished = 1 WHERE id = ?", id)
		}
		return err
	})
}

// UnfinishedUndos returns the tasks' undos that stopped half way and were not taken back, newest first.
func (s *Store) UnfinishedUndos(taskIDs []string) (ids []int64, err error) {
	err = s.each(func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&ids[len(ids)-1])
	}, "SELECT id FROM undos WHERE task_id IN (SELECT value FROM json_each(?)) AND NOT finished AND NOT redone ORDER BY id DESC", jsonList(taskIDs))
	return ids, err
}

// LatestUndo returns the tasks' last undo that was not taken back, or 0.
func (s *Store) LatestUndo(taskIDs []string) (id int64, err error) {
	err = s.each(func(rows *sql.Rows) error { return rows.Scan(&id) },
		"SELECT coalesce(max(id), 0) FROM undos WHERE task_id IN (SELECT value FROM json_each(?)) AND NOT redone", jsonList(taskIDs))
	return id, err
}

// FinishRedo makes the changes that an undo took back stand again.
func (s *Store) FinishRedo(id int64) error {
	return s.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("UPDATE changes SET undone_by = 0 WHERE undone_by = ?", id)
		if err == nil {
			_, err = tx.Exec("UPDATE undos SET redone = 1 WHERE id = ?", id)
		}
		return err
	})
}

func changeIDs(changes []Change) string {
	ids := make([]int64, len(changes))
	for i, change := range changes {
		ids[i] = change.ID
	}
	return jsonList(ids)
}

func jsonList[T string | int64](values []T) string {
	list, _ := json.Marshal(values) // Strings and numbers always encode.
	return string(list)
}
