"""Times other libraries for the GPU kit: a line of JSON in, a line of JSON out."""

import json
import os
import sys
from functools import lru_cache
from typing import Any

Json = dict[str, Any]


def cuda_is_lost() -> bool:
    """After a fault in one kernel, CUDA refuses all further work in the process."""
    try:
        if cupy := sys.modules.get("cupy"):
            cupy.cuda.runtime.deviceSynchronize()
    except RuntimeError:
        return True
    return False


def main() -> None:
    # Libraries print too, and must not do so among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def reply(message: Json) -> None:
        print(json.dumps(message), file=replies, flush=True)

    settings = json.loads(sys.stdin.readline())
    try:
        from peer_gemm import cublas
        from peer_libraries import cupy_and_cufft, find_peers, npp, opencv
        from peers import Glconv, time_peer
    except (ImportError, SyntaxError) as error:
        return reply({"peers": [], "absent": {"any peer": f"they need Python 3.10 and NumPy: {error}"}})

    found, absent = find_peers([npp, cupy_and_cufft, cublas, opencv])
    peers = {peer.name: peer for peer in found}
    facts = [{key: value for key, value in vars(peer).items() if key != "prepare"} for peer in found]
    reply({"peers": facts, "absent": absent})
    glconv = Glconv(settings["glconv"])

    @lru_cache(maxsize=1)
    def problem_of(name: str) -> Any:
        return glconv.problem(glconv.call("bench", "--list", name)["cases"][0])

    for request in map(json.loads, sys.stdin):
        try:
            problem = problem_of(request["case"])
            ms = problem and time_peer(peers[request["peer"]], problem, settings["time"])
            reply({"status": "passed", "ms": ms} if ms else {"status": "not applicable"})
        except Exception as error:  # Each library has its own kinds.
            reason = f"{type(error).__name__}: {error}"
            reply({"status": "failed", "reason": reason, "restart": cuda_is_lost()})


if __name__ == "__main__":
    main()
