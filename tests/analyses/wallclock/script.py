"""Waits for a thread of its own that sleeps, and prints for how long."""
import threading
import time


def nap():
    start = time.monotonic()
    time.sleep(0.2)
    print(f"nap={time.monotonic() - start}")


thread = threading.Thread(target=nap)
thread.start()
thread.join()
