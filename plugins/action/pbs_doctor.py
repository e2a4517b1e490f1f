from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "doctor.pbs_doctor"
