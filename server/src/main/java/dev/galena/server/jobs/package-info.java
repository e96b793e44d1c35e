/**
 * The job service: it queues, schedules, runs and stores the jobs that update cubes, and reports failures to a webhook.
 */
@NullMarked
package dev.galena.server.jobs;

import org.jspecify.annotations.NullMarked;
