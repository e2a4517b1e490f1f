"""What each PBS version can do, and the traps that it has. Nothing else compares version numbers.

Each boundary was read in the source of the releases on both sides of it. A commercial release counts by its year:
2021.1 as 21. It lies between OpenPBS 20 and 22, and where that leaves a doubt it gets the safer answer.
"""

import re
from dataclasses import dataclass, field

_NO_END = 10_000


@dataclass(frozen=True)
class _Majors:
    """A capability that the versions from `first` up to, but not including, `end` have."""

    first: int = 0
    end: int = _NO_END

    def __get__(self, version: "Version", owner: type) -> bool:
        return self.first <= version._major < self.end


@dataclass(frozen=True)
class Version:
    """The default is for a snapshot that does not say."""

    text: str = field(default="", compare=False)
    _major: int = 0
    _minor: tuple[int, ...] = ()

    is_torque = _Majors(first=1, end=10)

    # Hooks
    runs_our_hooks = _Majors(first=14)
    has_periodic_server_hooks = _Majors(first=18)
    # A periodic hook is not run at its other events in the server. Each of those starts one more timer instead.
    confuses_periodic_with_other_events = _Majors(first=18, end=19)
    runs_hooks_on_python_3 = _Majors(first=20)
    # A MoM is told of a job's custom resources that have the flag m. Earlier it is told of none.
    has_mom_flag = _Majors(first=20)
    # Setting the freq of a MoM's hook also starts a timer in the server. Seen in 22 and 23, and not in 20.
    starts_stray_timers = _Majors(first=21)

    # Crays
    # The MoM gives Xeon Phi vnodes the vntype cray_compute_knl.
    reports_legacy_vntype = _Majors(end=14)
    # The MoM reports hbmem and current_aoe itself, and makes one vnode of a node.
    knows_xeon_phi = _Majors(first=17)
    # A restart drops a vnode whose aoe list lacks the current_aoe, also one that only the MoM reported.
    drops_vnode_over_reported_aoe = _Majors(first=20)

    # Before, an array is one job to max_queued and its kind.
    queues_subjobs_one_by_one = _Majors(first=19)

    # The scheduler
    has_several_schedulers = _Majors(first=18)
    # The server calls each scheduler at its port. Later the scheduler calls the server.
    calls_schedulers = _Majors(first=18, end=22)
    # A vnode that has jobs or reservations cannot change its partition.
    keeps_busy_vnodes_in_partition = _Majors(first=20)
    # Before, either every chunk of a job has an aoe or none has.
    allows_aoe_on_some_chunks = _Majors(first=18)
    # Before, a queue with vnodes of its own, but no node_group_key, first tries the placement sets of all other vnodes.
    groups_a_queues_own_vnodes = _Majors(first=18)
    # It places jobs with place=excl by another method.
    has_node_buckets = _Majors(first=19)
    # Before, a consumable resource that is unset sorts as the smallest.
    sorts_unset_as_largest = _Majors(first=20)
    # Before, only the last resources line of sched_config counts.
    unites_resources_lines = _Majors(first=22)
    # Before, a job-wide boolean is compared with the queue's and the server's, where an unset one is False.
    matches_job_wide_booleans = _Majors(first=22)
    # A vnode without `license` is skipped. Before, healthy vnodes lack it.
    needs_vnode_license = _Majors(first=22)

    # qsub
    # The option -R, and d in -k.
    removes_and_writes_files_directly = _Majors(first=18)
    # Before, a float that is not a number counts as 0.
    checks_floats = _Majors(first=18)
    # Before, a job's name may have any printable character.
    restricts_job_names = _Majors(first=19)
    # A backslash continues a script's line even with blanks after it.
    continues_lines_before_blanks = _Majors(first=20)
    # It continues a comment too, and not only a directive.
    continues_any_line = _Majors(first=20, end=21)
    # -J 1-10%2
    limits_running_subjobs = _Majors(first=21)

    # qmgr
    # Before, `qmgr print` shows a comment without quotes.
    quotes_comments = _Majors(first=20)

    # The database
    # Before, a server attribute that is unset gets its default only at the next start.
    resets_unset_attributes = _Majors(first=20)
    # Each request that changes a vnode saves all of them.
    saves_all_vnodes_each_time = _Majors(first=22)
    # Vnodes' offline states and comments, and queues' comments, are not loaded when the server starts.
    forgets_offline = _Majors(first=22)
    # `delete resource` takes vnodes' offline states and comments out of the database, until the vnodes are saved again.
    unsaves_offline = _Majors(end=22)

    @classmethod
    def of(cls, text: str, has_mailer: bool = False) -> "Version":
        """From text like PBSPro_13.0.406.170812 or 2021.1.3."""
        numbers = [int(number) for number in re.findall(r"[0-9]{1,9}", text)]
        if not numbers:
            raise ValueError(f"{text!r} is not a PBS version")
        # OpenPBS 22.05.11 built from source calls itself 20.0.0. Its server has a `mailer`, which 20 lacks.
        if text == "20.0.0" and has_mailer:
            numbers = [22, 5, 11]
        return cls(text, numbers[0] % 2000, tuple(numbers[1:3]))

    def is_within(self, span: str) -> bool:
        """For the catalog, whose rows say `18-`, `-20` or `18-20`; the end is not included. An unknown version is new."""
        first, _, end = span.partition("-")
        return int(first or 0) <= (self._major or NEWEST._major) < int(end or _NO_END)

    def is_same_major(self, other: "Version") -> bool:
        return self._major == other._major

    def is_older_than(self, other: "Version") -> bool:
        return (self._major, *self._minor) < (other._major, *other._minor)

    def __str__(self) -> str:
        return self.text


def shell_pattern_lacking(capability: str) -> str:
    """For a `case` on what `qmgr --version` prints, where a host must decide without asking the controller."""
    majors = range(Version.__dict__["is_torque"].end, Version.__dict__[capability].first)
    return "|".join(f'*[" _"]{major}.*' for major in majors)


NEWEST = Version.of("23.06.06")
