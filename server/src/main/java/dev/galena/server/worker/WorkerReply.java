package dev.galena.server.worker;

import dev.galena.query.Answer;

/** All that a call gave. It needs the worker no longer. Close the rows. */
public record WorkerReply<R>(R result, Answer.Batches rows) {}
