/* The pages that a caller can read. Each begins with where the next one does. */
#ifndef FRL_REPORT_H
#define FRL_REPORT_H

#include "gateway/manage/manager.h"

/* Lines of JSON objects, which merged are the status. */
void frl_report_status(const frl_manager *manager, uint32_t cursor, frl_writer *out);

/* A line of JSON for each event. */
void frl_report_log(const frl_manager *manager, uint32_t number, frl_writer *out);

/* The same from the journal, newest first. The flash must not be busy. */
void frl_report_journal(const frl_manager *manager, uint32_t cursor, frl_writer *out);

/* The members that an event has in both of those. */
void frl_report_event(const frl_manager *manager, const frl_event *event, uint32_t number,
                      frl_writer *out);

/* The records of the configuration that runs, with each preshared key replaced by its hash. */
void frl_report_config(const frl_manager *manager, uint32_t offset, frl_writer *out);

#endif
