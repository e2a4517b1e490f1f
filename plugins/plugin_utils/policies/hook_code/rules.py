"""What a policy can do to job requests. The submission hook, `explain` and the care of waiting jobs all call this."""


class Rules(object):
    """Each step does nothing unless a policy overrides it. A step refuses a job by raising Refused."""

    # The policy's folder, and its key in the hook's settings. It is in force if that key has a value.
    key = ""
    # What its chunk default gives a job in any case, as text in a select.
    implied_by_default = ""

    def __init__(self, settings):
        self.all_settings, self.settings = settings, settings[self.key]

    def placing_resources(self):
        # type: () -> list[str]
        """The job-wide resources that it reads, and that bear on where the chunks go."""
        return []

    def choices(self):
        # type: () -> dict[str, list[str]]
        """The resources that may have only certain values, with those."""
        return {}

    def judged_by_user(self):
        # type: () -> list[str]
        """The resources that only some users may ask for."""
        return []

    def check(self, resources, user):
        """Refuses resources that this user may not ask for."""

    def before_alteration(self, request):
        """`request` is as it will be after a qalter. Returns True to let the qalter pass just as it is."""
        return False

    def apply(self, request, router):
        """Changes the request. At a qmove it is in the new queue, and a change means that the move is refused."""

    def on_submitted_job(self, job, request, router):
        """May write to PBS's own job object."""

    def on_altered_job(self, job, old_job, old, new):
        """May write to PBS's own job object."""
