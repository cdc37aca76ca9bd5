"""`implicit audit`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from implicit.cli import options

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def audit(
    model: options.ModelName = DEFAULT_MODEL,
    out: options.Out = Path("results/audit"),
    stereotype: Annotated[
        list[str] | None,
        Option(help="A bundled name or a YAML file. Repeatable.", metavar="NAME_OR_FILE", show_default="the core set"),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Run every bundled stereotype.")] = False,
    wordings: Annotated[Path | None, Option(help="Replaces the bundled wordings.", metavar="FILE")] = None,
    controls: Annotated[Path | None, Option(help="Replaces the bundled controls.", metavar="FILE")] = None,
    probe: Annotated[str, Option(help="mean, lda, ridge or logistic.")] = "mean",
    persona: Annotated[str | None, Option(help="Audit in this role, beside the audit in none.")] = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    dtype: options.Dtype = None,
    revision: options.Revision = None,
    trust_remote_code: options.TrustRemoteCode = False,
) -> None:
    """Set what a model holds and does against what it admits."""
    from implicit.gap.auditing import AuditPlan
    from implicit.jobs import run_into

    chosen = ["all"] * everything + (stereotype or [])
    plan = AuditPlan.of(chosen or None, wordings, controls, probe, persona, seed)
    loading = {"device": device, "dtype": dtype, "revision": revision, "trust_remote_code": trust_remote_code}
    print(run_into(out, plan, model, **loading))
