package cli

import (
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// longRead is the size from which a read gets a bar.
const longRead = 16 << 20

// bars shows bytes and time left for long reads. It draws nothing until the first of them.
type bars struct {
	mu       sync.Mutex
	progress *mpb.Progress
}

func (b *bars) watch(w io.Writer, label string, size int64, r io.Reader) io.ReadCloser {
	if size > 0 && size < longRead {
		return io.NopCloser(r)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.progress == nil {
		b.progress = mpb.New(mpb.WithOutput(w), mpb.WithWidth(24), mpb.WithRefreshRate(200*time.Millisecond))
	}
	figures := []decor.Decorator{decor.CurrentKibiByte("% .1f")}
	if size > 0 {
		figures = []decor.Decorator{decor.CountersKibiByte("% .1f of % .1f, "), decor.AverageETA(decor.ET_STYLE_GO), decor.Name(" left")}
	}
	bar := b.progress.AddBar(size, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.Name(label)), mpb.AppendDecorators(figures...))
	return barReader{Reader: r, bar: bar}
}

type barReader struct {
	io.Reader

	bar *mpb.Bar
}

func (r barReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bar.IncrBy(n)
	return n, err
}

func (r barReader) Close() error {
	r.bar.Abort(true)
	return nil
}

// finish clears the bars, so that results can be printed.
func (b *bars) finish() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.progress != nil {
		b.progress.Wait()
		b.progress = nil
	}
}
