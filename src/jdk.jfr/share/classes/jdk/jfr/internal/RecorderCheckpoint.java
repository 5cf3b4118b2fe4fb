// SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0

package jdk.jfr.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;

import jdk.internal.crac.Attempt;
import jdk.internal.crac.Checkpointer;
import jdk.internal.crac.Participant;
import jdk.internal.crac.fd.Owners;
import jdk.internal.crac.files.TemporaryFiles;
import jdk.jfr.RecordingState;
import jdk.jfr.internal.util.Utils;

/** Keeps the recorder in memory, with no open file and no kernel timer, for the length of a checkpoint. */
final class RecorderCheckpoint implements Participant {
    private static final int STREAM_PATIENCE_MILLIS = 10_000;
    private static final int STEP_MILLIS = 10;

    private final PlatformRecorder recorder;
    private Pause pause;

    private RecorderCheckpoint(PlatformRecorder recorder) {
        this.recorder = recorder;
    }

    /** The recorder must hold on to the result. */
    static RecorderCheckpoint register(PlatformRecorder recorder) {
        RecorderCheckpoint checkpoint = new RecorderCheckpoint(recorder);
        Checkpointer.register(checkpoint);
        return checkpoint;
    }

    @Override
    public void beforeCheckpoint(Attempt attempt) {
        if (Thread.holdsLock(recorder)) {
            throw new IllegalStateException("A checkpoint cannot be requested from inside a Flight Recorder callback");
        }
        Pause next = new Pause(attempt);
        next.start();
        next.stepDone.acquireUninterruptibly();
        pause = next;
    }

    @Override
    public void afterRestore(Attempt attempt) {
        if (pause != null) {
            pause.mayResume.release();
            pause.stepDone.acquireUninterruptibly();
            pause = null;
        }
    }

    /**
     * Holds the recorder's monitor from one callback to the other, which takes a
     * thread. Whoever starts, stops, rotates or dumps a recording meanwhile waits.
     * It uses the attempt only while the requesting thread waits for it.
     */
    private final class Pause extends Thread {
        final Semaphore stepDone = new Semaphore(0);
        final Semaphore mayResume = new Semaphore(0);
        private final Attempt attempt;
        private PlatformEventType cpuTimeSample;
        private boolean leftDisk;

        Pause(Attempt attempt) {
            super(null, null, "JFR Checkpoint", 0, false);
            setDaemon(true);
            this.attempt = attempt;
        }

        @Override
        public void run() {
            synchronized (recorder) {
                try {
                    suspendRecorder();
                } catch (Throwable t) {
                    attempt.fail(t);
                } finally {
                    stepDone.release();
                }
                // A stream must not look for its next chunk among those of the original.
                synchronized (Repository.getRepository()) {
                    mayResume.acquireUninterruptibly();
                    try {
                        resumeRecorder();
                    } catch (Throwable t) {
                        attempt.fail(t);
                    } finally {
                        stepDone.release();
                    }
                }
            }
        }

        private void suspendRecorder() throws IOException, InterruptedException {
            if (!attempt.isDryRun() && !attempt.isCallbacksOnly()) {
                dumpAsAtExit();
            }
            // This sampler has a timer for each thread, bound to the thread's id.
            for (EventControl control : MetadataRepository.getInstance().getEventControls()) {
                PlatformEventType type = control.getEventType();
                if (type.isCPUTimeMethodSampling() && type.isEnabled()) {
                    cpuTimeSample = type;
                    type.setEnabled(false);
                }
            }
            if (recorder.getCurrentChunk() != null) {
                recorder.rotateToMemory();
                leftDisk = true;
            }
            // Each copy makes its own.
            Path repository = Repository.getRepository().getRepositoryPath();
            if (repository != null) {
                TemporaryFiles.leaveOut(repository);
                awaitStreams(repository);
            }
        }

        // The checkpoint ends this JVM without its shutdown hooks.
        private void dumpAsAtExit() {
            for (PlatformRecording recording : recorder.getRecordings()) {
                if (recording.getDumpOnExit() && recording.getState() == RecordingState.RUNNING) {
                    try {
                        recording.dump(recording.getDestination() != null ? recording.getDestination() : recording.makeDumpPath());
                    } catch (IOException | RuntimeException e) {
                        Logger.log(LogTag.JFR, LogLevel.WARN, "Could not dump recording " + recording.getName() + ": " + e);
                    }
                }
            }
        }

        // A stream closes its chunk when it has read all of it.
        private void awaitStreams(Path repository) throws IOException, InterruptedException {
            for (int waited = 0; !attempt.isCallbacksOnly() && Owners.hasOpenFile(repository + "/"); waited += STEP_MILLIS) {
                if (waited >= STREAM_PATIENCE_MILLIS) {
                    throw new IOException("A stream is still reading a chunk in " + repository + ". Let its handlers return, or close it");
                }
                Utils.notifyFlush();
                Thread.sleep(STEP_MILLIS);
            }
        }

        private void resumeRecorder() {
            if (cpuTimeSample != null) {
                cpuTimeSample.setEnabled(true);
            }
            if (attempt.isRestored()) {
                try {
                    CopyRepository.create(recorder.getRecordings());
                } catch (IOException e) {
                    stayInMemory(e);
                }
            }
            if (leftDisk) {
                recorder.rotateDisk();
            }
        }

        // A rotation that cannot create its chunk would end the JVM.
        private void stayInMemory(IOException cause) {
            if (!leftDisk) {
                return;
            }
            leftDisk = false;
            for (PlatformRecording recording : recorder.getRecordings()) {
                if (recording.getState() == RecordingState.RUNNING) {
                    recording.continueInMemory();
                }
            }
            attempt.fail(new IOException("Flight Recorder cannot create its repository in "
                + Repository.getRepository().getBaseLocation() + ", so recordings go on in memory only."
                + " Make that directory writable, or name another with JFR.configure repositorypath=<dir>", cause));
        }
    }
}
