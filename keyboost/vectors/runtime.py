"""Where a network runs, and how a pretrained one is opened."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch

from keyboost.base.errors import KeyboostError
from keyboost.base.extras import require

LIBRARY_LOGGERS = ("huggingface_hub", "sentence_transformers", "transformers")
LONGEST_REASON = 160


def choose_device(name: str | None) -> torch.device:
    """The named device, or else a GPU if PyTorch finds one, or else the CPU."""
    if name is None:
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        torch.ones(1, device=name).item()
    except Exception as error:  # Each backend has its own way to say that it is absent.
        raise KeyboostError(
            f"the device {name!r} cannot be used ({_reason(error)}); "
            "expected cpu, or a GPU that PyTorch finds, such as cuda, cuda:1 or mps"
        ) from error
    return torch.device(name)


def is_quick_in_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has instructions for it. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def seeded(seed: int, jobs: int | None) -> Iterator[None]:
    """Set PyTorch's seed and threads, which are global, and give the caller's own back after."""
    threads = torch.get_num_threads()
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        torch.set_num_threads(jobs or threads)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


@contextmanager
def loading(name: str) -> Iterator[bool]:
    """Keep the libraries quiet while a pretrained model opens, and make any failure one line.

    Pass what it yields as `local_files_only`. Without a connection, the hub's client would
    otherwise retry for over twenty seconds on every file.
    """
    require("transformers", "neural")
    with _quiet_libraries():
        is_folder = offline = False
        try:
            is_folder = Path(name).is_dir()
            offline = is_folder or not _hub_answers(name)
            yield offline
        except KeyboostError:
            raise
        except Exception as error:  # A folder of damaged files can raise nearly anything.
            unreachable = offline and not is_folder
            reason = "huggingface.co cannot be reached" if unreachable else _reason(error)
            raise KeyboostError(
                f"cannot load the model {name!r} ({reason}); expected a model's name on Hugging "
                "Face or a folder that holds one, so check the name and the connection"
            ) from error


def _hub_answers(name: str) -> bool:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    url = hf_hub_url(name, "config.json")
    try:
        get_hf_file_metadata(url)
    except HfHubHTTPError:
        return True  # "No such model" is an answer too.
    except Exception:  # The client's versions use different HTTP libraries.
        return False
    return True


@contextmanager
def _quiet_libraries() -> Iterator[None]:
    """Hide load reports and bars, except the bar of a download, which may take minutes."""
    from huggingface_hub import utils as hub
    from transformers.utils import logging as bars

    with ExitStack() as undo:
        for logger in map(logging.getLogger, LIBRARY_LOGGERS):
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        if bars.is_progress_bar_enabled():
            undo.callback(bars.enable_progress_bar)
            bars.disable_progress_bar()  # type: ignore[no-untyped-call]
            hub.enable_progress_bars()  # type: ignore[attr-defined]
        yield


def _reason(error: Exception) -> str:
    """The first sentence of what may be a page."""
    first_line = str(error).strip().partition("\n")[0]
    return first_line.partition(". ")[0].rstrip(".")[:LONGEST_REASON] or type(error).__name__
