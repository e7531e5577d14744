package schema

// narrowBatchRows ends a batch of rows that hold only a few names and numbers.
const narrowBatchRows = 4096

// WriteNarrow is Write for such a row. In memory they take several times their
// size in the file, so their batches are kept short, for writer and reader alike.
func (w *Writer[R]) WriteNarrow(row R) error {
	if err := w.Write(row); err != nil || len(w.pending) < narrowBatchRows {
		return err
	}
	return w.flush()
}
