// Go preempts the endless loop by SIGURG; if that signal is lost, the collection never ends.
package main

/*
#include "tests/collector/burn.h"
DISTINCT void marked_work(void) { BURN(50); }
*/
import "C"

import (
	"fmt"
	"runtime"
)

func main() {
	runtime.GOMAXPROCS(2)
	go func() {
		for {
		}
	}()
	for i := 0; i < 4; i++ {
		C.marked_work()
		runtime.GC()
	}
	fmt.Println("done")
}
