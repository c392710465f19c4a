package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
)

// TaskKey returns the key of a record that is deleted with its task.
func TaskKey(taskID, name string) string { return taskID + " " + name }

// DeleteTasks removes the rows of some tasks, all or none. The caller holds their leases, and then calls [Store.Purge].
func (s *Store) DeleteTasks(ids []string) error {
	const listed = " IN (SELECT value FROM json_each(?))"
	list := jsonList(ids)
	return s.transact(func(tx *sql.Tx) error {
		for _, rows := range []string{
			"changes WHERE task_id", "undos WHERE task_id", "steps WHERE task_id", "tasks WHERE id",
			"records WHERE substr(key, 1, instr(key, ' ') - 1)",
		} {
			if _, err := tx.Exec("DELETE FROM "+rows+listed, list); err != nil {
				return err
			}
		}
		return nil
	})
}

// Purge takes what is left of deleted tasks off the disk: the copies of files, the leases, and old pages in the log.
func (s *Store) Purge(deleted []string) error {
	for _, id := range deleted {
		if err := os.Remove(s.leaseOf(id).Path()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s.failure(err)
		}
	}
	if _, err := s.exec("DELETE FROM contents WHERE hash NOT IN (SELECT before_hash FROM changes UNION SELECT after_hash FROM changes)"); err != nil {
		return err
	}
	// Each frees a page, or reports, only as its rows are read.
	for _, pragma := range []string{"incremental_vacuum", "wal_checkpoint(TRUNCATE)"} {
		if err := s.each(func(*sql.Rows) error { return nil }, "PRAGMA "+pragma); err != nil {
			return err
		}
	}
	return nil
}
