import pbs

pbs.logmsg(pbs.LOG_DEBUG, "job submitted by " + pbs.event().requestor)
