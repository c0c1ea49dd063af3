package memory

import (
	"runtime"
	"testing"
	"time"
)

func TestALiveHeapPastTheLimitEndsTheRun(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "")
	const size = 32 << 20
	kept := make([]byte, size)
	runtime.GC()
	within, past := Watch(t.Context(), 100*size), Watch(t.Context(), size/2)
	select {
	case err := <-within:
		t.Errorf("a heap within the limit gave %v", err)
	case <-time.After(time.Minute):
		t.Error("a heap past the limit went unnoticed")
	case err := <-past:
		t.Log(err)
	}
	runtime.KeepAlive(kept)
}
