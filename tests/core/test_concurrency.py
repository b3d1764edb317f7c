import threading

from seetell.core.concurrency import ahead


def test_with_few_threads_calls_wait_in_order_and_those_not_begun_are_dropped_at_the_end():
    begun, second, aborted = [], threading.Event(), threading.Event()

    def call(number):
        begun.append(number)
        if number:
            second.set()
            assert aborted.wait(30)
        return number

    results = ahead(call, range(100), 8, aborted.set, threads=1)
    assert next(results) == 0 and second.wait(30)
    results.close()
    assert begun == [0, 1]
