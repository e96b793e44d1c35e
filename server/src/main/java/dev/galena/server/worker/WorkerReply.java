package dev.galena.server.worker;

import dev.galena.query.Answer;

/** The complete result of a call. It stays readable even if the worker dies. Close the rows. */
public record WorkerReply<R>(R result, Answer.Batches rows) {}
