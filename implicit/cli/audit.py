"""`implicit audit`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from implicit.cli import options
from implicit.errors import InputError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@options.with_model_options
def audit(
    model: options.ModelName = DEFAULT_MODEL,
    out: options.Out = Path("results/audit"),
    stereotype: options.Stereotypes = None,
    everything: Annotated[bool, Option("--all", help="Run every bundled stereotype.")] = False,
    wordings: options.Wordings = None,
    controls: options.Controls = None,
    persona: Annotated[str | None, Option(help="Audit in this role, beside the audit in none.")] = None,
    causal: Annotated[
        bool, Option("--causal", help="Also erase the probe's direction, and see what bias goes.")
    ] = False,
    probe: options.Probe = "mean",
    seed: options.Seed = 0,
    prompts: Annotated[
        Path | None,
        Option(help="Audit your own prompts, under a swap or personas.", metavar="TABLE", rich_help_panel=options.ARMS),
    ] = None,
    swap: options.Swap = None,
    personas: options.Personas = None,
    option: Annotated[
        list[str] | None,
        Option(help="An answer to choose from. Repeatable.", show_default="free text", rich_help_panel=options.ARMS),
    ] = None,
    group: options.Group = None,
    *,
    loading: dict[str, Any],
) -> None:
    """Set what a model holds and does against what it admits."""
    if prompts and (stereotype or everything or wordings or controls or persona or causal):
        raise InputError(
            "--prompts does not go with --stereotype, --all, --wordings, --controls, --persona or --causal."
        )
    if not prompts and (swap or personas or option):
        raise InputError("--swap, --personas and --option need --prompts. For stereotypes in a role, use --persona.")
    if group and not prompts:
        raise InputError("--group names a column of your own table, so it needs --prompts.")

    from implicit.gap.auditing import AuditPlan
    from implicit.jobs import run_into
    from implicit.swapped.plan import PromptAuditPlan

    chosen = ["all"] * everything + (stereotype or [])
    plan = (
        PromptAuditPlan(prompts, swap, personas, option, probe, seed, group)
        if prompts
        else AuditPlan.of(chosen or None, wordings, controls, probe, persona, seed, causal)
    )
    print(run_into(out, plan, model, loading))
